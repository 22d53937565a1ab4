"""Object stores, such as S3. A folder there is only the start of the names of its files."""

import io
from os.path import commonprefix

from apache_beam.io.filesystems import FileSystems

from beamsum.core.inputs import DataError
from beamsum.transforms.storage._paths import join
from beamsum.transforms.storage._patterns import WILDCARD, literal_start, matching


class ObjectStore:
    def is_file(self, path: str) -> bool:
        is_bucket = "/" not in path.partition("://")[2]
        return not is_bucket and bool(FileSystems.exists(path))

    def files_starting(self, prefix: str) -> dict[str, int]:
        """Lists the files whose paths start with some text, with their sizes."""
        [matches] = FileSystems.match([literal_start(prefix) + "**"])
        found = {match.path: match.size_in_bytes for match in matches.metadata_list}
        return {path: size for path, size in found.items() if path.startswith(prefix) and path[-1] != "/"}

    def list_files(self, folder: str) -> dict[str, int]:
        return self.files_starting(join(folder, ""))

    def list_folders(self, parent: str) -> set[str]:
        names = (path.removeprefix(join(parent, "")) for path in self.list_files(parent))
        return {name.partition("/")[0] for name in names if "/" in name}

    def match(self, pattern: str, literal_brackets: bool) -> dict[str, int]:
        sizes = self.files_starting(literal_start(pattern))
        return {path: sizes[path] for path in matching(sizes, pattern, literal_brackets)}

    def times_changed(self, paths: list[str]) -> dict[str, float]:
        """Takes one listing, since a request for each file would be far slower."""
        shared = commonprefix(paths)  # noqa: RUF071 - a store lists by characters, not by folders
        [matches] = FileSystems.match([literal_start(shared) + "**"])
        return {match.path: match.last_updated_in_seconds for match in matches.metadata_list}

    def make_folder(self, folder: str) -> None:
        pass

    def move(self, pairs: list[tuple[str, str]]) -> None:
        FileSystems.rename([source for source, _ in pairs], [target for _, target in pairs])

    def delete_files(self, paths: list[str]) -> None:
        if paths and not paths[0].startswith("s3://") and any(map(WILDCARD.search, paths)):
            raise DataError(f"cannot delete {paths[0]}: Beam would take its *, ? or [ for a pattern")
        FileSystems.delete(paths)

    def delete_folder(self, folder: str) -> None:
        self.delete_files(list(self.list_files(folder)))

    def delete_folder_if_empty(self, folder: str) -> None:
        pass


def allow_empty_upload(stream: io.RawIOBase) -> None:
    """Lets a stream to S3 close with no bytes. Beam would end an upload of no parts, which S3 refuses.

    Any other stream is left as it is, and so is one of a Beam that uploads in another way.
    """
    uploader = getattr(stream, "_uploader", None)
    if uploader is None or not all(hasattr(uploader, name) for name in ("parts", "buffer", "_write_to_s3")):
        return
    finish = uploader.finish

    def finish_with_a_part() -> None:
        if not uploader.parts and not uploader.buffer:
            uploader._write_to_s3(b"")
        finish()

    uploader.finish = finish_with_a_part
