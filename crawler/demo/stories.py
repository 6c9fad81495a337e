"""Made-up news in English and Chinese, put together from stock sentences."""

import random
from typing import NamedTuple


class Story(NamedTuple):
    title: str
    paragraphs: list[str]


class Section(NamedTuple):
    name: str
    headlines: list[str]
    openings: list[str]
    endings: list[str]


def _section(name: str, headlines: str, openings: str, endings: str) -> Section:
    return Section(name, headlines.split("|"), openings.split("|"), endings.split("|"))


ENGLISH = {
    "law": _section(
        "Law and courts",
        "Court voids {place} ferry contract|Appeal heard in {place} lease dispute|Judge awards damages in {place}"
        "|{place} court rules on a broken contract",
        "The court in {place} heard that|On appeal, the judge held that|Counsel for the plaintiff argued that"
        "|The defendant told the court that|In a ruling of {number} pages, the tribunal found that",
        "the contract had been breached before delivery|damages of {number} pounds were owed under the contract"
        "|no clause of the lease allowed early termination|the witness statement was not admissible evidence"
        "|the statute gives tenants {number} days to sue|liability passed to the buyer when the contract was signed",
    ),
    "garden": _section(
        "Gardening",
        "Early roses in {place}|How {place} grows its beans|A dry year for {place} orchards|Compost tips from {place}",
        "Growers in {place} have noticed that|After a wet spring it is clear that|Any old gardener knows that"
        "|A trial on {number} plots showed that|At the flower show we learned that",
        "tomatoes ripen sooner against a south wall|mulch keeps the soil damp for {number} days"
        "|pruned apple trees bear larger fruit|bees prefer lavender to roses|seedlings hate cold water",
    ),
    "sport": _section(
        "Sport",
        "{place} win the cup|Late goal saves {place}|Rowers of {place} set a record|New coach for {place}",
        "Fans in {place} saw that|By half time it was plain that|The coach admitted that"
        "|A crowd of {number} agreed that|After the final whistle the captain said that",
        "the defence had tired in the second half|the young striker deserved her goal"
        "|the team had trained for {number} hours|rain had made the pitch slow|the league title is within reach",
    ),
}
CHINESE = {
    "law": _section(
        "法治",
        "{place}法院审结买卖合同纠纷|{place}租赁合同案二审宣判|{place}法院判决违约方赔偿|{place}发布合同案件审判指引",
        "{place}法院经审理认为|原告在庭审中主张|二审法官指出|被告的律师辩称|判决书写明",
        "双方签订的合同合法有效|违约一方应当赔偿损失{number}元|现有证据不足以证明合同已经解除"
        "|诉讼时效应从交货之日起计算|合同中的免责条款不具有法律效力|当事人可在{number}日内申请执行",
    ),
    "food": _section(
        "美食",
        "{place}的早点铺|{place}人怎样包饺子|{place}秋茶上市|寻味{place}老街",
        "{place}的老师傅说|尝过的人都知道|当地的做法讲究|菜谱上写着|食客们发现",
        "汤要用小火慢炖{number}分钟|面团醒得越久越筋道|新鲜的竹笋只需清炒|蘸料里少不了陈醋和蒜泥|桂花糕要趁热吃",
    ),
}
PLACES = {
    "en": ["Oakmere", "Saltby", "Wrenford", "Highcombe", "Eastwick", "Marlow Fen", "Dunhollow", "Ashport"],
    "zh": ["青溪", "云岭", "白沙湾", "松原渡", "南浦", "石桥", "柳林", "望江"],
}


def story(section: Section, lang: str, seed: str) -> Story:
    rng = random.Random(seed)
    place = rng.choice(PLACES[lang])
    comma, stop = ("，", "。") if lang == "zh" else (" ", ". ")

    def sentence() -> str:
        text = rng.choice(section.openings) + comma + rng.choice(section.endings) + stop
        return text.format(place=place, number=rng.randrange(12, 900))

    paragraphs = ["".join(sentence() for _ in range(3)).strip() for _ in range(4)]
    return Story(rng.choice(section.headlines).format(place=place), paragraphs)
