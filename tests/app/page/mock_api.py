"""Fixed responses for the endpoints that run the model. Verdicts come from the real server."""

import re

UPPER, LOWER = "春风送暖千山绿", "细雨迎新万户红"
ANSWERS = ["旭日生辉万户红", "政策归心万户红", LOWER, "喜气盈门万户红", "旭日呈祥百业兴"]
UPPER_ANSWERS = ["和风送暖千山绿", UPPER]
COUPLETS = [
    ("志同道合情如海", "晓日和风喜满门", "百年好合"),
    (UPPER, LOWER, "万象更新"),
    ("一帆风顺年年好", "万事如心步步高", "吉星高照"),
    ("天增岁月人增寿", "春满乾坤福满门", "四季平安"),
    ("爆竹声中辞旧岁", "梅花香里报新春", "辞旧迎新"),
]
SCROLLS = ["春满人间", "国泰民安"]
OCCASIONS = {"spring_festival": "春节", "wedding": "婚礼", "birthday": "寿", "elegy": "挽"}
PDF = b"%PDF-1.7 mock"


class MockApi:
    def __init__(self, page, client):
        self.client = client
        self.requests = []  # (endpoint, body)
        self.suggestions = []
        self.notes = {"en": [], "zh": []}
        page.route("**/api/*", self.handle_route)

    def get_bodies(self, endpoint):
        return [body for name, body in self.requests if name == endpoint]

    def handle_route(self, route):
        endpoint = route.request.url.rpartition("/")[2]
        body, language = route.request.post_data_json, route.request.headers["accept-language"]
        self.requests.append((endpoint, body))
        if endpoint == "occasions":
            occasions = [{"key": key, "name": name} for key, name in OCCASIONS.items()]
            route.fulfill(json={"occasions": occasions})
        elif endpoint == "compose":
            couplets = [self.build_couplet(*couplet, body, language) for couplet in COUPLETS]
            route.fulfill(json={"couplets": couplets})
        elif endpoint == "write":
            route.fulfill(json={"answers": self.build_answers(body, language)})
        elif endpoint == "scroll":
            route.fulfill(json={"scrolls": SCROLLS})
        elif endpoint == "print":
            route.fulfill(body=PDF, content_type="application/pdf")
        elif body.get("suggest"):
            suggestions = [{"upper": upper, "lower": lower} for upper, lower in self.suggestions]
            route.fulfill(json={"suggestions": suggestions})
        else:
            route.continue_()

    def fetch_verdict(self, upper, lower, language):
        body, headers = {"upper": upper, "lower": lower}, {"Accept-Language": language}
        return self.client.post("/api/check", json=body, headers=headers).raise_for_status().json()

    def build_couplet(self, upper, lower, scroll, body, language):
        free_pattern = f"[^，{''.join(body['names'])}]"
        return {
            "upper": upper,
            "lower": lower,
            "scroll": scroll,
            "patterns": [re.sub(free_pattern, "_", line) for line in (upper, lower)],
            "placement": "鹤顶" if upper.startswith("志") else None,
            "notes": [],
            "check": self.fetch_verdict(upper, lower, language),
        }

    def build_answers(self, body, language):
        side, given_side = ("upper", "lower") if body["upper"] else ("lower", "upper")
        answers = []
        for line in UPPER_ANSWERS if body["upper"] else ANSWERS:
            pairs = zip(line, body.get("pattern", "_" * len(line)), strict=True)
            text = "".join(free if forced == "_" else forced for free, forced in pairs)
            lines = {side: text, given_side: body["line"]}
            verdict = self.fetch_verdict(**lines, language=language)
            answer = verdict[side] | {key: verdict[key] for key in ("ok", "system", "findings")}
            answers.append(answer | {"given": verdict[given_side], "notes": self.notes[language]})
        return answers
