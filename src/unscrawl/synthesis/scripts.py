"""Words in scripts that cannot be read. The encoder must still take them for words, not symbols."""

from random import Random

_HAN = (
    "解下列方程所以原式的值为设函数在区间上连续则证明已知如图求角形面积因此答案得由题意可或且当时等于点"
    "直线圆心半径最大小取范围若是否存个实根满足条件计算结果分别表示平行边长中不成立有两公比项和即故"
)
_KANA = "次の方程式を解きなさいしたがって答えはとするときであるから関数のグラフよってこれを示せ"
_HANGUL = "다음방정식을풀어라따라서답은과같함수가연속이라고하자의값을구하시오그러므로일때증명넓이"
_EVERYWHERE = (
    "найдитекорниданногоуравненияпустьфункциянепрерывнатогдапотеоремеполучаемзначитеслиОтветРешение",
    "ΝαλυθείηεξίσωσηΈστωσυνεχήςσυνάρτησηάρααπότοθεώρημαέχουμεγιακάθεπραγματικόαριθμόΑπόδειξη",
)
"""Most typefaces for text have these."""
_BY_NAME = {
    "CJK": (_HAN, _HAN, _KANA, _HANGUL),
    "Kai": (_HAN, _HAN, _KANA),
    "Hebrew": ("פתרואתהמשוואההבאהנניחשהפונקציהרציפהלכןלפיהמשפטנקבלהוכחהבאינדוקציהשטחגדולקטן",),
    "Arabic": ("حلالمعادلةالتاليةلتكنالدالةمتصلةإذنحسبالنظريةنجدالبرهانبالاستقراءأوجدقيمةعدد",),
    "Devanagari": ("समीकरणकोहलकीजिएमानाफलनसततहैअतःप्रमेयसेसिद्धहुआयदितोमानज्ञातऔरबराबर",),
    "Thai": ("จงแก้สมการต่อไปนี้ดังนั้นคำตอบคือกำหนดให้ฟังก์ชันหาค่าของจำนวนจริงพิสูจน์ว่า",),
}


def is_foreign(typeface: str) -> bool:
    """Whether its name says that it is for another script."""
    return any(name in typeface for name in _BY_NAME)


def foreign_prose(typeface: str, rng: Random) -> str:
    """Letters without spaces, in one script that the typeface should have."""
    texts = [text for name, texts in _BY_NAME.items() if name in typeface for text in texts]
    return rng.choice(texts or _EVERYWHERE)


def foreign_word(prose: str, length: int, rng: Random) -> str:
    """Runs of three of its letters, so that they join and alternate as they do in writing."""
    starts = rng.choices(range(len(prose) - 2), k=length // 3 + 1)
    return "".join(prose[start : start + 3] for start in starts)[: max(length, 2)]
