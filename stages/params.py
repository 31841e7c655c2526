"""The schema of `params.yaml`, composed of the packages' schemas."""

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, model_validator

from stages.runtime import resolve_user_path
from transcouplet.corpus.download import PinnedFile
from transcouplet.corpus.filtering import DataParams, FilterParams
from transcouplet.corpus.layout import Layout
from transcouplet.errors import InputError
from transcouplet.evaluation.params import EvaluateParams
from transcouplet.features.encoder import EncoderParams
from transcouplet.features.ids import IdParams
from transcouplet.inference.params import DecodeParams
from transcouplet.schema import StrictConfig
from transcouplet.training.params import OptimizerConfig, TrainingConfig, VariantConfig

Name = Annotated[str, Field(pattern=r"^\w[\w-]*$")]  # used as a file name and a shell argument


class Profile(StrictConfig):
    data: DataParams
    train: dict[str, TrainingConfig]


class Params(StrictConfig):
    profile: str
    run: tuple[Name, ...] = Field(min_length=1)
    mirror: str | None
    corpus: str | None
    corpus_layout: Layout
    init_from: str | None
    seed: NonNegativeInt
    download: dict[str, PinnedFile]
    filter: FilterParams
    ids: IdParams
    encoder: EncoderParams
    variants: dict[Name, VariantConfig]
    recipes: dict[str, OptimizerConfig]
    profiles: dict[Name, Profile]
    decode: dict[str, DecodeParams]
    evaluate: EvaluateParams

    @model_validator(mode="after")
    def _validate_references(self) -> Self:
        _require_key("profile", self.profile, "profiles", self.profiles)
        configs, section = self.profiles[self.profile].train, f"profiles.{self.profile}.train"
        for name in self.run:
            _require_key("run", name, "variants", self.variants)
            family = self.variants[name].family
            _require_key(f"variants.{name}.family", family, section, configs)
            _require_key(f"variants.{name}.family", family, "decode", self.decode)
            if (teacher := configs[family].prerequisite) is not None:
                key = "teacher" if configs[family].teacher else "pretraining"
                _require_key(f"{section}.{family}.{key}", teacher, section, configs)
                if (nested := configs[teacher].prerequisite) is not None:
                    parameter = f"{section}.{teacher}"
                    raise InputError("pipeline.nested_teacher", parameter=parameter, teacher=nested)
            for key, config in self._get_training_configs(name).items():
                _require_key(f"{section}.{key}.recipe", config.recipe, "recipes", self.recipes)
        return self

    def _get_training_configs(self, variant: str) -> dict[str, TrainingConfig]:
        """The profile's entries for `variant` and for its teacher, if it has one."""
        configs, family = self.profiles[self.profile].train, self.variants[variant].family
        return {
            key: configs[key] for key in (family, configs[family].prerequisite) if key is not None
        }

    def list_features(self) -> set[str]:
        """The features that a variant in `run`, or its teacher, reads or is initialized from."""
        return {
            feature
            for name in self.run
            for config in self._get_training_configs(name).values()
            for feature in self.variants[name].get_required_features(self.recipes[config.recipe])
        }

    def uses_initial_model(self) -> bool:
        """Whether a variant in `run` is initialized from `init_from`."""
        return any(self.variants[name].network is None for name in self.run)

    def resolve_encoder(self) -> EncoderParams:
        """`encoder`, with an absolute path if its name is a local directory."""
        directory = resolve_user_path(self.encoder.name)
        return EncoderParams(name=str(directory)) if directory.is_dir() else self.encoder


def _require_key(parameter: str, name: str, section: str, keys: Collection[str]) -> None:
    if name not in keys:
        choices = ", ".join(keys)
        raise InputError(
            "pipeline.unknown_name",
            parameter=parameter,
            name=name,
            section=section,
            choices=choices,
        )
