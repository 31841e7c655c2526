from transcouplet.features.line_filter import (
    find_unattested_phrases,
    match_training_lines,
    write_line_filter,
)

LINES = [chr(0x4E00 + index) + "风送暖" for index in range(4000)]


def test_match_training_lines_finds_all_members_and_few_others(tmp_path):
    write_line_filter(LINES[:2000], tmp_path)
    assert match_training_lines(LINES[:2000], tmp_path).all()
    assert match_training_lines(LINES[2000:], tmp_path).mean() < 0.08


def test_match_training_lines_ignores_kind_of_punctuation(tmp_path):
    write_line_filter([*LINES, "风调雨顺、国泰民安"], tmp_path)
    assert match_training_lines(["风调雨顺，国泰民安"], tmp_path).tolist() == [True]


def test_match_training_lines_finds_none_when_model_has_no_filter(tmp_path):
    assert match_training_lines(LINES[:2], tmp_path).tolist() == [False, False]


def test_filter_of_finetuned_model_matches_pretrained_lines(tmp_path):
    write_line_filter(LINES[:500], tmp_path / "pretrained")
    write_line_filter(LINES[500:2000], tmp_path, tmp_path / "pretrained")
    assert match_training_lines(LINES[:2000], tmp_path).all()
    assert match_training_lines(LINES[2000:], tmp_path).mean() < 0.5


def test_find_unattested_phrases_requires_recurrence_or_occasion(tmp_path):
    uppers = ["花烛生辉迎淑女", "明月生辉迎远客", *LINES]
    lowers = ["洞房溢彩结良缘", "清风送爽醉高朋", *reversed(LINES)]
    write_line_filter(uppers + lowers, tmp_path)
    line = ["明月生辉结良缘"]
    assert find_unattested_phrases(line, tmp_path) == [["结良缘", "明月", "明月生辉"]]
    assert find_unattested_phrases(line, tmp_path, "wedding") == [["明月", "明月生辉"]]
