"""Articles wait, compressed, while copies and stories are found.

Every step with a side input makes the runner store its input, and the local one keeps that in memory.
"""

import pickle
import zlib
from dataclasses import dataclass

from beamsum.core.stages import Group
from beamsum.core.stories import lead_article, uid_of


@dataclass
class Parcel:
    """An article with its copies, and the uid of the original."""

    uid: int
    compressed: bytes


def make_parcel(group: Group) -> Parcel:
    return Parcel(uid_of(lead_article(group).document), zlib.compress(pickle.dumps(group), 1))


def open_parcel(parcel: Parcel) -> Group:
    group: Group = pickle.loads(zlib.decompress(parcel.compressed))
    return group
