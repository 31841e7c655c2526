"""What a line must not say, given its occasion and the facts known. All text is simplified."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Literal

from transcouplet.features.occasions import label_occasions
from transcouplet.generation import ages, years
from transcouplet.generation.lexicon import contains_any, load_lexicon
from transcouplet.generation.years import Year

Gender = Literal["male", "female"]
ELEGY, SPRING_FESTIVAL = "elegy", "spring_festival"
PERSONAL_OCCASIONS = ("birthday", ELEGY)
# The other lexicons (寒窗, 冰轮) also match lines that celebrate nothing.
_INFERRED_OCCASIONS = (SPRING_FESTIVAL, "wedding", "birthday", ELEGY, "business", "housewarming")


@dataclass(frozen=True)
class ProprietyRules:
    """`excluded_words` go to the search's blocklist; `find_violations` verifies a finished line."""

    excluded_words: tuple[str, ...]
    festival_year: Year | None = None
    checks_age: bool = False
    age: int | None = None
    exempt_text: str = ""  # what the user asked for
    keywords: tuple[str, ...] = ()  # to steer a Spring Festival answer, if the model takes them

    @cached_property
    def _word_set(self) -> frozenset[str]:
        return frozenset(self.excluded_words)

    @cached_property
    def _word_lengths(self) -> set[int]:
        return set(map(len, self.excluded_words))

    def find_violations(self, line: str) -> list[int]:
        positions = ages.find_age_violations(line, self.age) if self.checks_age else []
        if self.festival_year:
            positions += years.find_year_violations(line, self.festival_year)
        violations = {index for index in positions if line[index] not in self.exempt_text}
        for length in self._word_lengths:
            for start in range(len(line) - length + 1):
                if line[start : start + length] in self._word_set:
                    violations.update(range(start, start + length))
        return sorted(violations)


def infer_occasion(text: str) -> str | None:
    """The occasion that `text` evidently belongs to. A line of ill omen celebrates nothing."""
    [occasion] = label_occasions([text])
    if occasion not in (None, ELEGY) and contains_any(text, load_lexicon().mood.ill_omen):
        return None
    return occasion


def get_answer_rules(source: str, occasion: str | None = None) -> ProprietyRules | None:
    """The rules for an answer to `source`, or None if it states no occasion, age or year."""
    is_stated = occasion is not None
    if not is_stated and (occasion := infer_occasion(source)) not in _INFERRED_OCCASIONS:
        occasion = None
    age = ages.infer_age(source)
    year = None
    if occasion in (None, SPRING_FESTIVAL) and age is None:
        year = years.infer_year(source, occasion == SPRING_FESTIVAL)
    if occasion is None and age is None and year is None:
        return None
    foreign_words = []
    if is_stated or (year and occasion):  # a festival line that names its year is unambiguous
        foreign_words = _list_foreign_words(occasion, source)
        foreign_words += load_lexicon().irrelevant["insults"]
        # A request has no year or gender, so an answer may not add one to its source's.
        if occasion in PERSONAL_OCCASIONS:
            groups = [*load_lexicon().genders.values(), *load_lexicon().roles.values()]
            foreign_words += _list_unrelated_words(groups, source)
        if (
            occasion == SPRING_FESTIVAL
            and year is None
            and not any(years.find_year_mentions(source))
        ):
            foreign_words += chain(*load_lexicon().zodiac.animals)
    keywords: tuple[str, ...] = ()
    if year and contains_any(source, years.CYCLE_NAMES):
        # The corpus lacks the coming years' names, but knows their animals: 丁未迎春, 金羊贺岁.
        keyword = load_lexicon().zodiac.epithets[0] + year.list_words()[0]
        keywords = (keyword,) if set(keyword).isdisjoint(source) and occasion else ()
        foreign_words += years.list_cycle_characters()
        foreign_words += load_lexicon().mood.negative  # the model takes the 未 of 丁未 for "not"
    return _build_answer_rules(occasion, age, year, tuple(foreign_words), keywords)


@lru_cache(maxsize=256)
def _build_answer_rules(
    occasion: str | None,
    age: int | None,
    year: Year | None,
    foreign_words: tuple[str, ...],
    keywords: tuple[str, ...],
) -> ProprietyRules:
    words = [*foreign_words, *(_list_mood_words(occasion) if occasion else ())]
    checks_age = age is not None or occasion in PERSONAL_OCCASIONS
    if checks_age:
        words += ages.list_wrong_age_words(age)
    if year or occasion:
        words += years.list_wrong_year_words(year, is_festival=True)
    return ProprietyRules(
        _remove_exceptions(words, occasion, " ".join(year.list_words()) if year else ""),
        year,
        checks_age,
        age,
        keywords=keywords,
    )


@lru_cache(maxsize=64)
def get_couplet_rules(
    occasion: str | None,
    topics: tuple[str, ...] = (),
    names: tuple[str, ...] = (),
    year: Year | None = None,
    age: int | None = None,
    gender: Gender | None = None,
    context: str = "",
) -> ProprietyRules:
    """The rules for both lines of a composed couplet, and for its scroll.

    A word within `topics` or `names` is never excluded. `topics` and `context` allow related words.
    """
    lexicon, topic_text = load_lexicon(), " ".join([*topics, context])
    words = [word for group in lexicon.irrelevant.values() for word in group]
    words += _list_foreign_words(occasion, topic_text)
    if occasion or names:
        words += _list_mood_words(occasion)
        words += () if occasion == ELEGY else lexicon.mood.negative
        words += [name + word for name in names for word in lexicon.mood.after_name]
    if occasion in PERSONAL_OCCASIONS:
        words += _list_unrelated_words(lexicon.roles.values(), topic_text)
    if occasion in PERSONAL_OCCASIONS or names:  # a gendered word may land beside the wrong name
        for key, group in lexicon.genders.items():
            if key != gender and (gender or not contains_any(topic_text, group)):
                words += group
    words += ages.list_wrong_age_words(age)
    words += years.list_wrong_year_words(year, occasion == SPRING_FESTIVAL)
    exempt_text = " ".join([*topics, *names])
    return ProprietyRules(
        _remove_exceptions(words, occasion, exempt_text),
        year if occasion == SPRING_FESTIVAL else None,
        checks_age=True,
        age=age,
        exempt_text=exempt_text,
    )


def _list_mood_words(occasion: str | None) -> tuple[str, ...]:
    mood = load_lexicon().mood
    return mood.cheer if occasion == ELEGY else mood.ill_omen


def _list_unrelated_words(groups: Iterable[tuple[str, ...]], text: str) -> list[str]:
    return [word for group in groups if not contains_any(text, group) for word in group]


def _list_foreign_words(occasion: str | None, text: str) -> list[str]:
    """The words of other occasions and subjects, except for the groups that `text` mentions."""
    lexicon = load_lexicon()
    groups = [entry.words for key, entry in lexicon.occasions.items() if key != occasion]
    words = _list_unrelated_words([*groups, *lexicon.subjects.values()], text)
    return [*words, *lexicon.additions.get(occasion or "", ())]


def _remove_exceptions(words: list[str], occasion: str | None, exempt_text: str) -> tuple[str, ...]:
    exceptions = load_lexicon().exceptions.get(occasion or "", ())
    return tuple(sorted({w for w in words if w not in exceptions and w not in exempt_text}))
