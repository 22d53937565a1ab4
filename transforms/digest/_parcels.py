"""Articles wait, compressed, while copies and stories are found.

Every step with a side input makes the runner store its input, and the local one keeps that in memory.
"""

import pickle
import zlib
from dataclasses import dataclass

from beamsum.core._group import Group
from beamsum.core.stories._merging import lead_article
from beamsum.core.stories._tables import uid_of


@dataclass
class Parcel:
    """An article with its copies, and the uid of the original."""

    uid: int
    packed: bytes


def pack(group: Group) -> Parcel:
    return Parcel(uid_of(lead_article(group).document), zlib.compress(pickle.dumps(group), 1))


def unpack(parcel: Parcel) -> Group:
    group: Group = pickle.loads(zlib.decompress(parcel.packed))
    return group
