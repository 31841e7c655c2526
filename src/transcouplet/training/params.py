"""The schema of the training params."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from transcouplet.features.encoder import PinnedEncoder
from transcouplet.model.config import NetworkConfig
from transcouplet.schema import StrictConfig

Probability = Annotated[float, Field(ge=0, le=1)]


class OptimizerConfig(StrictConfig):
    optimizer: Literal["adam", "muon"]
    learning_rate: PositiveFloat  # Adam's; under Muon, that of the embeddings and norms
    muon_rate: PositiveFloat = 0.01
    muon_momentum: float = Field(0.95, ge=0, lt=1)
    muon_iterations: Literal[3, 5] = 5
    weight_decay: float = Field(0, ge=0)
    table_decay: float = Field(0, ge=0)  # under Muon, the weight decay of the embeddings
    warmup: float = Field(0, ge=0, le=1)
    decay: float = Field(0, ge=0, le=1)
    average: float = Field(0, ge=0, lt=1)
    primed: bool = False
    batch: PositiveInt
    batch_unit: Literal["pairs", "characters"]


class TrainingConfig(StrictConfig):
    """A profile's model scale and training schedule for one family of variants."""

    scale: PositiveFloat = 1
    recipe: str
    steps: PositiveInt
    dropout: float = Field(0, ge=0, lt=1)
    blanks: float = Field(0, ge=0, lt=1)  # token dropout
    teacher: str | None = None  # another budget, under which the same variant is trained first
    pretraining: str | None = None  # the same, but with no conditions, for the initial weights
    interpolation: float = Field(0, ge=0, lt=1)  # with `pretraining`: its weight in the result
    occasion_repeats: PositiveInt = 1  # how often an epoch holds each pair with an occasion label
    imitation: float = Field(0.9, gt=0, le=1)
    validations: PositiveInt = 20
    patience: PositiveInt = 4
    compile: bool = False

    @model_validator(mode="after")
    def _validate_prerequisite(self) -> Self:
        if self.teacher and self.pretraining:
            raise ValueError(
                f"set teacher ({self.teacher}) or pretraining ({self.pretraining}), not both"
            )
        return self

    @property
    def prerequisite(self) -> str | None:
        """The training config that the `teach` stage runs first."""
        return self.teacher or self.pretraining


class ConditionProbabilities(StrictConfig):
    """How often a training row gets each condition. Pairs are (source visible, source hidden)."""

    hidden_source: Probability = 0.3
    forced: tuple[Probability, Probability] = (0.35, 0.4)
    keywords: tuple[Probability, Probability] = (0.2, 0.6)
    occasion: tuple[Probability, Probability] = (0.8, 0.9)  # of the rows that have a label
    scattered: Probability = 0.3  # of forced rows: independent positions instead of spans
    revealed: Probability = 0.5  # of hidden rows: the source opposite forced characters is shown
    single_character_weight: float = Field(0.15, ge=0)  # as a keyword, against 1 for a word


class VariantConfig(StrictConfig):
    family: str
    network: NetworkConfig | None = None  # none: that of the model in `init_from`
    min_count: PositiveInt
    max_characters: PositiveInt | None = None
    reversed_share: float = Field(0, ge=0, lt=1)
    conditions: ConditionProbabilities = ConditionProbabilities()  # those that the network has

    @model_validator(mode="after")
    def _validate_reversal(self) -> Self:
        if self.reversed_share and self.network and not self.network.aligned:
            raise ValueError(f"reversed_share ({self.reversed_share}) needs network.aligned: true")
        return self

    def is_primed(self, recipe: OptimizerConfig) -> bool:
        """Priming applies to networks that read BERT's states; alignment is its equivalent."""
        return recipe.primed and self.network is not None and "bert" in self.network.features

    def get_required_features(self, recipe: OptimizerConfig) -> set[str]:
        """The features that it reads or is initialized from."""
        features = set[str](self.network.features if self.network else ())
        return features | {"bert_table"} if self.is_primed(recipe) else features


class TrainingPlan(StrictConfig):
    """Everything that one training run depends on, except the code."""

    seed: NonNegativeInt
    variant: VariantConfig  # at the profile's scale
    budget: TrainingConfig
    recipe: OptimizerConfig
    pos_hmm: bool
    encoder: PinnedEncoder | None
    hashes: dict[str, str]
