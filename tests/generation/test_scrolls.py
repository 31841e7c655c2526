import pytest

from transcouplet import InputError, Writer
from transcouplet.form.script import fold_script
from transcouplet.generation.blocklists import get_blocklist
from transcouplet.generation.propriety import get_couplet_rules
from transcouplet.generation.scrolls import list_candidates, load_scrolls

OCCASION_SCROLLS = load_scrolls().occasions
THEME_SCROLLS = [group for themes in load_scrolls().themes.values() for group in themes.values()]


@pytest.fixture(scope="module")
def bundled_writer():
    return Writer()


def test_load_scrolls_gives_hundreds_of_unblocked_four_character_scrolls():
    scrolls = {s for group in [*OCCASION_SCROLLS.values(), *THEME_SCROLLS] for s in group}
    assert len(scrolls) > 300
    assert [s for s in scrolls if len(s) != 4 or fold_script(s) != s] == []
    assert [s for s in scrolls if get_blocklist().find_spans(s)] == []


@pytest.mark.parametrize("occasion", sorted(OCCASION_SCROLLS.keys() - {"general"}))
def test_list_candidates_leaves_enough_scrolls_when_no_fact_is_known(occasion):
    assert len(list_candidates("", occasion, get_couplet_rules(occasion))) >= 12


@pytest.mark.parametrize(
    ("upper", "lower", "occasion"),
    [
        ("洞房花烛交颈鸳鸯双得意", "夫妻恩爱和鸣凤鸾两多情", "wedding"),
        ("音容宛在", "德泽长存", "elegy"),
        ("生意兴隆通四海", "财源茂盛达三江", "business"),
    ],
)
def test_scroll_infers_occasion_from_couplet(bundled_writer, upper, lower, occasion):
    scrolls = bundled_writer.scroll(upper, lower, n=3)
    assert len(scrolls) == 3
    assert set(scrolls) <= set(OCCASION_SCROLLS[occasion])
    assert not any(scroll in upper + lower for scroll in scrolls)


def test_scroll_names_only_incoming_year(bundled_writer):
    scrolls = bundled_writer.scroll("骏马辞旧岁", "金羊贺新春", n=50)
    assert "羊年大吉" in scrolls
    assert "马" not in "".join(scrolls)


def test_scroll_follows_theme_and_script_when_couplet_has_no_occasion(bundled_writer):
    assert "清心雅韻" in bundled_writer.scroll("一壺茶煮三江水", "半盞茗消萬古塵", n=8)


def test_scroll_rejects_overlong_line(bundled_writer):
    with pytest.raises(InputError, match="limit"):
        bundled_writer.scroll("天" * 201, "地" * 201)
