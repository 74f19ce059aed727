import pytest

from unscrawl.latin import chance_of_latin


@pytest.mark.parametrize(
    "seen",
    [
        "Find the roots",
        "como la pelota gira",
        "Rozwiąż równanie",
        "EJERCICIOS DE ÁLGEBRA LINEAL Y GEOMETRÍA",
        "kg",
        "2021",
    ],
)
def test_any_language_in_the_latin_script_is_kept(seen):
    assert chance_of_latin(seen, doubt=2, foreign=0) > 0.8


@pytest.mark.parametrize(
    ("seen", "doubt", "foreign"),
    [("Dokaxeu 3mo ymbep*geHue no UHgykuuu", 5, 0), ("Na u0EÍ", 8, 3.5), ("", 40, 12)],
)
def test_look_alikes_of_another_script_are_not(seen, doubt, foreign):
    assert chance_of_latin(seen, doubt, foreign) < 0.2


def test_a_very_long_line_does_not_overflow():
    assert chance_of_latin("stand " * 500, 0, 0) == 1
    assert chance_of_latin("", 9000, 300) == 0
