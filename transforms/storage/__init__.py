"""Files and folders on any of Beam's file systems."""

from beamsum.transforms.storage._claims import claimed
from beamsum.transforms.storage._faults import FAULTS, explained, failure, one_line
from beamsum.transforms.storage._files import (
    create_file,
    delete_files,
    delete_folder,
    delete_folder_if_empty,
    draft_path,
    is_file,
    list_files,
    list_folders,
    make_folder,
    match_pattern,
    move,
    open_file,
    read_bytes,
    size_of,
    write_bytes,
)
from beamsum.transforms.storage._locks import BusyError
from beamsum.transforms.storage._paths import (
    PathLike,
    absolute,
    is_local,
    join,
    relative,
    same_place,
    shown,
    unique_path,
    with_slashes,
)
from beamsum.transforms.storage._patterns import WILDCARD

__all__ = [
    "FAULTS",
    "WILDCARD",
    "BusyError",
    "PathLike",
    "absolute",
    "claimed",
    "create_file",
    "delete_files",
    "delete_folder",
    "delete_folder_if_empty",
    "draft_path",
    "explained",
    "failure",
    "is_file",
    "is_local",
    "join",
    "list_files",
    "list_folders",
    "make_folder",
    "match_pattern",
    "move",
    "one_line",
    "open_file",
    "read_bytes",
    "relative",
    "same_place",
    "shown",
    "size_of",
    "unique_path",
    "with_slashes",
    "write_bytes",
]
