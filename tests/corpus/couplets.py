"""Model-written couplets for the readers' tests."""

MIXED = [
    ("柳绿江南岸", "梅红塞北春"),
    ("一窗竹影摇新月", "半枕松声入晚钟"),
    ("雨润千山；风清万里", "花开四野；鸟唱三春"),
    ("读书，不觉天将晓", "煮茗，方知夜已深"),
]
SEVENS = [
    MIXED[1],
    ("小院花开蜂蝶舞", "长堤柳暗燕莺飞"),
    ("几点渔灯浮远水", "数声牧笛过前村"),
    ("石径苔深人迹少", "柴门雨歇鸟声多"),
]
TWO_CLAUSES = [
    ("雨润千山，风清万里", "花开四野，鸟唱三春"),
    ("水绕前村，云横远岭", "花明小院，柳暗长堤"),
]


def format_pairs(template, pairs=MIXED):
    return "".join(template.format(*pair, n=n) + "\n" for n, pair in enumerate(pairs, 1))


def get_lines(corpus):
    return [(pair.upper, pair.lower) for pair in corpus.pairs]


def get_failed_rows(corpus):
    return [skipped.row for skipped in corpus.failures]


def get_note_codes(corpus):
    return [note.code for note in corpus.notes]
