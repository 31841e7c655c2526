"""The BERT encoder's params, download and hash."""

from pathlib import Path

from transcouplet.errors import InputError
from transcouplet.files import compute_fingerprint
from transcouplet.schema import StrictConfig

_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_CONFIG_FILES = ("config.json", "vocab.txt")


class EncoderParams(StrictConfig):
    name: str  # a hub name, or a directory
    revision: str | None = None

    def locate(self) -> Path:
        """The encoder's directory, downloaded if it is not cached."""
        directory = Path(self.name)
        if not directory.is_dir():
            directory = self._download_files()
        missing = [name for name in _CONFIG_FILES if not (directory / name).is_file()]
        if missing or not _list_weight_files(directory):
            raise self._create_missing_file_error(" / ".join(missing[:1] or _WEIGHT_FILES))
        return directory

    def _download_files(self) -> Path:
        config_path, _ = map(self._download_required_file, _CONFIG_FILES)
        # The weights' file decides the hash, so only a confirmed absence selects the second.
        if not any(map(self._download_file, _WEIGHT_FILES)):
            raise self._create_missing_file_error(" / ".join(_WEIGHT_FILES))
        return config_path.parent

    def _download_required_file(self, file: str) -> Path:
        if (path := self._download_file(file)) is None:
            raise self._create_missing_file_error(file)
        return path

    def _download_file(self, file: str) -> Path | None:
        """The cached path, or None if the hub reports, now or earlier, that `file` is absent."""
        from huggingface_hub import (
            _CACHED_NO_EXIST,
            errors,
            hf_hub_download,
            try_to_load_from_cache,
        )

        try:
            return Path(hf_hub_download(self.name, file, revision=self.revision))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub's client raises many unrelated types
            cause = error.__cause__ or error  # it wraps most HTTP errors in a cache miss
            if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
                raise InputError("download.encoder_not_found", name=self.name) from error
            if errors.RevisionNotFoundError in (type(error), type(cause)):
                raise InputError(
                    "download.revision_not_found", name=self.name, revision=self.revision
                ) from error
            if try_to_load_from_cache(self.name, file, revision=self.revision) is _CACHED_NO_EXIST:
                return None
            raise InputError(
                "download.encoder_unreachable", name=self.name, error=type(cause).__name__
            ) from error

    def _create_missing_file_error(self, file: str) -> InputError:
        return InputError("download.encoder_incomplete", name=self.name, file=file)


class PinnedEncoder(EncoderParams):
    """An encoder with the hash of its weights, configuration and vocabulary."""

    sha256: str

    @classmethod
    def identify(cls, params: EncoderParams) -> "PinnedEncoder":
        revision = None if Path(params.name).is_dir() else params.revision
        return cls(name=params.name, revision=revision, sha256=_compute_hash(params.locate()))

    def locate(self) -> Path:
        if (actual := _compute_hash(directory := super().locate())) != self.sha256:
            raise InputError(
                "download.encoder_changed", name=self.name, actual=actual, expected=self.sha256
            )
        return directory


def _compute_hash(directory: Path) -> str:
    return compute_fingerprint(
        [_list_weight_files(directory)[0], *(directory / name for name in _CONFIG_FILES)]
    )


def _list_weight_files(directory: Path) -> list[Path]:
    return [directory / name for name in _WEIGHT_FILES if (directory / name).is_file()]
