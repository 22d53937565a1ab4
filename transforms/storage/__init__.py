"""Files and folders on any of Beam's file systems."""

from beamsum.transforms.storage._claims import BusyError, claimed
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
    replace_file,
    size_of,
    times_changed,
    write_bytes,
)
from beamsum.transforms.storage._paths import (
    FAULTS,
    WILDCARD,
    PathLike,
    absolute,
    explained,
    failure,
    is_local,
    join,
    literal_start,
    one_line,
    relative,
    same_place,
    shown,
    unique_path,
    with_slashes,
)
