"""From a raw feed to stories."""

from beamsum.transforms.digest._digest import Digest
from beamsum.transforms.digest._grouping import GroupStories, RemoveDuplicates
from beamsum.transforms.digest._index import update_index
from beamsum.transforms.digest._roundup import WriteRoundup, span_of
from beamsum.transforms.digest._write_digest import WriteDigest
