"""A compose request, resolved into the rules and the random plans that the search follows."""

from dataclasses import dataclass
from datetime import date
from itertools import chain
from random import Random
from typing import NamedTuple

from transcouplet.form.script import Script, convert_script, fold_script, resolve_script
from transcouplet.form.text import WILDCARD
from transcouplet.generation.blocklists import get_blocklist
from transcouplet.generation.composition_requests import ComposeRequest
from transcouplet.generation.lexicon import contains_any, load_endings, load_lexicon
from transcouplet.generation.placements import (
    LOWER,
    UPPER,
    Placement,
    insert_pair,
    list_placements,
    list_word_starts,
)
from transcouplet.generation.propriety import SPRING_FESTIVAL, ProprietyRules, get_couplet_rules
from transcouplet.generation.years import Year, get_festival_year
from transcouplet.inference.blocklist import Blocklist
from transcouplet.messages import Message

MAX_KEYWORDS, MAX_KEYWORD_LENGTH = 3, 2  # the network's limits
_LEADING_PROBABILITY = 0.5  # of trying the first placement, 鹤顶, which readers expect
_ENDING_PROBABILITY, _MIN_ENDING_CLAUSE_LENGTH = 0.7, 5
_ANIMAL_PROBABILITY = 0.4  # that a Spring Festival attempt is steered by the year's animal


class Plan(NamedTuple):
    """One attempt: the forced characters, the line to write first, and the words to steer by."""

    placement: Placement  # of the names and heads
    patterns: tuple[str, str]  # the same, with a conventional ending and the forced topics
    has_ending: bool
    first_side: int
    keywords: tuple[str, ...]


@dataclass(frozen=True)
class CompositionTask:
    """The search works in simplified characters. `restore_script` gives the user's spelling."""

    request: ComposeRequest
    topics: tuple[tuple[str, ...], ...]  # for each topic, the words that express it
    placements: list[Placement]
    propriety: ProprietyRules
    blocklist: Blocklist
    year: Year | None
    script: Script
    spellings: dict[str, str]  # each character of a name or head, as typed
    notes: list[Message]

    def sample_plan(self, generator: Random, forcing_probability: float) -> Plan | None:
        """Each topic is forced at a random position, or else left to the model as a keyword."""
        is_leading = generator.random() < _LEADING_PROBABILITY
        base = placement = self.placements[0] if is_leading else generator.choice(self.placements)
        if generator.random() < _ENDING_PROBABILITY:
            placement = self._insert_ending(placement, generator)
        has_ending, keywords = placement != base, []
        for word in map(generator.choice, self.topics):
            if any(word in pattern for pattern in placement.patterns):
                continue
            if len(word) <= MAX_KEYWORD_LENGTH and generator.random() >= forcing_probability:
                keywords.append(word)
            elif options := self._list_insertions(placement, word):
                placement = generator.choice(options)
            else:
                return None
        patterns = placement.patterns
        keywords += self._sample_occasion_keywords(generator, "".join([*patterns, *keywords]))
        upper_count, lower_count = (p.count(WILDCARD) + generator.random() for p in patterns)
        first_side = UPPER if upper_count < lower_count else LOWER  # the more constrained line
        return Plan(base, patterns, has_ending, first_side, tuple(keywords[:MAX_KEYWORDS]))

    def _insert_ending(self, placement: Placement, generator: Random) -> Placement:
        """`placement` with a random conventional ending, or unchanged if none fits."""
        endings = load_endings().get(self.request.occasion or "", [])
        clause_length = self.request.clause_lengths[-1]
        if clause_length % 2 == 0 or clause_length < _MIN_ENDING_CLAUSE_LENGTH:
            return placement
        topic_characters = set("".join(chain(*self.topics)))
        for upper, lower in generator.sample(endings, len(endings)):
            start, text = len(placement.patterns[UPPER]) - len(upper), f"{upper} {lower}"
            option = insert_pair(placement, upper, start, lower, start)
            is_excluded = self.blocklist.find_spans(text) or self.propriety.find_violations(text)
            is_free = topic_characters.isdisjoint(text) or self._shows_topics(text)
            if option and is_free and not is_excluded and option.is_feasible(self.request.tones):
                return option
        return placement

    def _list_insertions(self, placement: Placement, word: str) -> list[Placement]:
        starts = list_word_starts(placement.patterns[UPPER], len(word))
        options = (placement.insert_word(word, side, i) for side in (UPPER, LOWER) for i in starts)
        return [option for option in options if option and option.is_feasible(self.request.tones)]

    def _sample_occasion_keywords(self, generator: Random, used: str) -> list[str]:
        occasion = self.request.occasion
        if occasion is None:
            return []
        words = load_lexicon().occasions[occasion].keywords
        if self.year and occasion == SPRING_FESTIVAL and generator.random() < _ANIMAL_PROBABILITY:
            words = self.year.list_words()[:1]
        usable = [w for w in words if not set(w) & set(used) and not self.blocklist.find_spans(w)]
        return [generator.choice(usable)] if usable else []

    def is_relevant(self, lines: tuple[str, str]) -> bool:
        """Whether the couplet holds every topic, and a word that shows its occasion."""
        text = " ".join(lines)
        return self._shows_occasion(text) and self._shows_topics(text)

    def _shows_occasion(self, text: str) -> bool:
        entry = load_lexicon().occasions.get(self.request.occasion or "")
        return entry is None or contains_any(text, entry.words + entry.cues)

    def _shows_topics(self, text: str) -> bool:
        return all(contains_any(text, words) for words in self.topics)

    def restore_script(self, line: str) -> str:
        """A repeat stays equal (郁郁, not 鬱郁), and a name keeps its spelling (于, not 於)."""
        converted = convert_script(line, self.script)
        return "".join(self.spellings.get(c, converted[line.index(c)]) for c in line)


def _list_topic_words(topic: str) -> tuple[str, ...]:
    entries = load_lexicon().topics.items()
    return next((words for topics, words in entries if topic in topics), (topic,))


def create_task(request: ComposeRequest) -> CompositionTask:
    """Raises `InputError` if the names, heads and topics cannot be placed."""
    forced_text = "".join([*request.names, request.heads or ""])
    requested_text = "".join(request.topics) + forced_text
    script = resolve_script(request.script, requested_text)
    topics, names = (tuple(map(fold_script, words)) for words in (request.topics, request.names))
    heads = request.heads and fold_script(request.heads)
    # A name typed in the other script is converted with the rest of its line.
    is_typed_in_script = resolve_script("auto", requested_text) == script
    spellings = (
        dict(zip("".join([*names, heads or ""]), forced_text, strict=True))
        if is_typed_in_script
        else {}
    )

    notes, year = [], None if request.year is None else Year.from_number(request.year)
    if year is None and request.occasion == SPRING_FESTIVAL:
        number = get_festival_year(date.today())
        year = Year.from_number(number)
        animal, *_, name = year.list_words()
        notes.append(Message("compose.festival_year", year=number, name=name, animal=animal))

    for word in (*topics, *names):
        for span in get_blocklist(request.blocklist).find_spans(word):
            notes.append(Message("compose.listed_word", word=word[span.start : span.stop]))
    topic_words = tuple(map(_list_topic_words, topics))
    all_topic_words = (*topics, *(word for words in topic_words for word in words))
    forced_words = (*names, *([heads] if heads else []))
    propriety = get_couplet_rules(
        request.occasion, all_topic_words, forced_words, year, request.age, request.gender
    )
    return CompositionTask(
        request=request,
        topics=topic_words,
        placements=list_placements(request.clause_lengths, names, heads, request.tones),
        propriety=propriety,
        blocklist=get_blocklist(request.blocklist + propriety.excluded_words),
        year=year,
        script=script,
        spellings=spellings,
        notes=notes,
    )
