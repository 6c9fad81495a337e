"""Made-up pages on a few subjects, in English and Chinese."""

import random

WORDS = {
    "law": "court judge appeal statute verdict plaintiff contract tribunal lawyer evidence",
    "sport": "goal match referee league striker stadium coach tournament penalty keeper",
    "food": "recipe flour butter oven simmer garlic pastry sauce dough pepper",
    "法律": "人民法院 判决 合同纠纷 律师 诉讼 证据 被告 上诉 仲裁 赔偿",
    "体育": "足球 比赛 冠军 教练 运动员 联赛 进球 决赛 球迷 训练",
}
COMMON = "today people year report local world first city time group public week home number part place"
COMMON_CHINESE = "今天 我们 问题 情况 工作 表示 进行 方面 时间 地区 目前 有关"


def prose(subject, seed, words=60, share=0.4):
    """Text in which `share` of the words belong to the subject."""
    chance = random.Random(f"{subject} {seed}")
    common, space, stop = (COMMON, " ", ".") if subject.isascii() else (COMMON_CHINESE, "", "。")
    pools = (WORDS[subject] if chance.random() < share else common for _ in range(words))
    return space.join(chance.choice(pool.split()) for pool in pools) + stop


def html(subject, seed, extra="", **options):
    return f"<html><head><title>Page</title></head><body><p>{prose(subject, seed, **options)}</p>{extra}</body></html>"


def write_examples(folder, subjects, count=5):
    for subject in subjects:
        (folder / subject).mkdir(parents=True)
        for seed in range(count):
            (folder / subject / f"{seed}.html").write_text(html(subject, seed), encoding="utf-8")
    return folder
