import random
import threading

import pytest

from dunnock.language.numbers import NumberReader
from dunnock.nlu.entities.catalogs import Catalogs, Resolution
from dunnock.project.catalog_values import CatalogError, CatalogValue

NUMBERS = NumberReader("en")


def read(text):
    return NUMBERS.tokens(text)


def catalogs_of(**values):
    catalogs = Catalogs(read)
    for entity, items in values.items():
        catalogs.set_values(entity, items)
    return catalogs


def found(catalogs, text):
    return [match.value or match.candidates for match in catalogs.find(read(text))]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("Blue Heron", "where is BLUE-HERON?"),
        ("Salt & Pepper", "take me to salt and pepper"),
        ("Salt and Pepper", "salt & pepper"),
        ("Salz & Pfeffer", "zu salz und pfeffer"),
        ("Café Søren", "cafe soren please"),
        ("H&M", "h and m"),
        ("KFC", "is there a k. f. c."),
        ("Foot Locker", "footlocker"),
        ("Macy's", "macys"),
        ("Baker", "the baker's hours"),
        ("Forever 21", "forever twenty one"),
        ("Room 105", "room one oh five"),
        ("One Stop", "the one stop shop"),
        ("Second Cup", "is there a second cup"),
        ("The Body Shop", "body shop"),
        ("Lego®", "lego"),
        ("厨房", "打开 厨 房 的灯"),
    ],
)
def test_finds_a_value_however_it_is_written(value, text):
    assert found(catalogs_of(shop=[value, "Other"]), text) == [value]


def test_finds_only_whole_words_and_whole_numbers():
    catalogs = catalogs_of(place=["hall", "room 1", "कमरा"])
    assert found(catalogs, "shall the hallway, halls, room 12 or कमरे do") == []


def test_the_longest_match_wins_and_matches_keep_their_order():
    catalogs = catalogs_of(
        shop=["Salt and Pepper", "Red Salt"], food=["salt", "pepper"], x=["salt"]
    )
    matches = catalogs.find(read("salt from red salt and pepper"))
    assert [match[:4] for match in matches] == [
        ("food", 0, 1, "salt"),
        ("x", 0, 1, "salt"),
        ("shop", 3, 6, "Salt and Pepper"),
    ]


def test_aliases_give_the_canonical_value_or_its_rivals():
    shops = [
        CatalogValue("Zyxora", aliases=("phone shop", "Volt"), sounds_like=("six aura",)),
        {"value": "Volt", "aliases": ["phone shop"]},
    ]
    catalogs = catalogs_of(shop=shops)
    assert found(catalogs, "six aura, volt, phone shop") == ["Zyxora", "Volt", ("Zyxora", "Volt")]
    assert catalogs.spellings() == {"shop": ("Zyxora", "phone shop", "Volt", "six aura")}


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("kitchin", "kitchen"),
        ("kit chin", "kitchen"),
        ("kicthen", "kitchen"),
        ("the bedrom", "bedroom"),
        ("livin room", "living room"),
        ("lamps", "lamp"),
        ("blue herring", "Blue Heron"),
        ("blew heron", "Blue Heron"),
        ("star bucks coffee", "Starbucks Coffee"),
        ("starbux kofee", "Starbucks Coffee"),
        ("sick sora", "Zyxora"),
        ("sarah", "Zara"),
        ("farmacy", "Pharmacy"),
        ("salt n pepper", "Salt & Pepper"),
        ("salt pepper", "Salt & Pepper"),
        ("works", "The Works"),
        ("confrence room twelve", "Conference Room 12"),
        ("спалня", "спальня"),
    ],
)
def test_a_near_miss_resolves(said, value):
    catalogs = catalogs_of(place=[value, "bathroom", "Conference Room 13"])
    assert catalogs.resolve("place", read(said)) == Resolution(value)


DIFFERENT_THINGS = (
    "bathroom/bedroom,bath room/bedroom,room 12/room 13,room 12/room 112,level -1/level 1,"
    "north entrance/south entrance,east wing/west wing,northeast/northwest,gate a/gate b,"
    "terminal/terminal a,terminalb/terminal a,hall ii/hall iii,mens toilets/womens toilets,"
    "clock/lock,hall/wall,left light/loft light,bike shop/book shop,dining room/living room,"
    "laos/lagos,german/germany,delivery/deliveroo,"
    "grandma/grandpa,maria/mario,stone/store,front door/back door,door/front door,fan/van,"
    "upstairs light/downstairs light,kitten/kitchen,first floor/third floor,厨房/书房"
)


@pytest.mark.parametrize("pair", DIFFERENT_THINGS.split(","))
def test_a_different_thing_is_never_a_near_miss(pair):
    one, other = pair.split("/")
    assert catalogs_of(place=[one]).resolve("place", read(other)) is None
    assert catalogs_of(place=[other]).resolve("place", read(one)) is None


def test_a_known_word_is_not_a_typo():
    catalogs = Catalogs(read, known_words={"garbage"})
    catalogs.set_values("room", ["garage"])
    assert catalogs.resolve("room", read("garbage")) is None
    assert catalogs.resolve("room", read("garge")) == Resolution("garage")


def test_two_close_values_are_ambiguous_unless_one_is_exact():
    catalogs = catalogs_of(shop=["Karen's", "Caron's", "Zara"])
    assert catalogs.resolve("shop", read("karins")) == Resolution(None, ("Caron's", "Karen's"))
    assert catalogs.resolve("shop", read("karens")) == Resolution("Karen's")


@pytest.mark.parametrize("crowd", [0, 30])
@pytest.mark.parametrize(
    ("value", "said"),
    [
        *(("Cosmo", "kosmo"), ("Cinder", "sinder"), ("Zenith", "senith"), ("Quest", "kwest")),
        *(("Knotts", "notts"), ("Wrapps", "rapps"), ("Photon", "foton"), ("Aimy", "eimy")),
    ],
)
def test_a_near_miss_may_begin_with_another_letter(value, said, crowd):
    others = [f"{first}xx {number}" for first in (value[0], said[0]) for number in range(crowd)]
    assert catalogs_of(shop=[value, *others]).resolve("shop", read(said)) == Resolution(value)


def test_a_remembered_near_miss_does_not_outlive_its_value():
    catalogs = catalogs_of(shop=["Blue Heron"])
    assert catalogs.resolve("shop", read("blue herron")) == Resolution("Blue Heron")
    catalogs.set_values("shop", ["Red Kite"])
    assert catalogs.resolve("shop", read("blue herron")) is None


def test_typos_among_many_values_never_resolve_to_another_value():
    chance = random.Random(3)

    def word():
        return "".join(chance.choice("bdfgklmnprst") + chance.choice("aeiou") for _ in range(4))

    names = sorted({f"{word()} {word()}" for _ in range(3000)})
    catalogs = catalogs_of(shop=names)
    resolved = 0
    for name in chance.sample(names, 300):
        at = chance.choice([*range(1, 7), *range(10, 16)])
        resolution = catalogs.resolve("shop", read(name[:at] + name[at + 1 :]))
        assert resolution is None or name in (resolution.value, *resolution.candidates)
        resolved += resolution == Resolution(name)
        assert found(catalogs, f"go to {name.upper()} now") == [name]
    assert resolved >= 295


def test_setting_values_replaces_the_old_ones():
    catalogs = catalogs_of(shop=["Old"])
    assert found(catalogs, "old or new") == ["Old"]
    version = catalogs.version
    catalogs.set_values("shop", ["New"])
    assert found(catalogs, "old or new") == ["New"]
    assert catalogs.version > version and "shop" in catalogs and "room" not in catalogs
    catalogs.set_values("shop", [])
    assert found(catalogs, "new") == [] and catalogs.resolve("shop", read("new")) is None


def test_a_reader_sees_the_old_values_or_the_new_but_no_mixture():
    catalogs = catalogs_of(shop=["Ash", "Birch"])

    def change():
        for turn in range(300):
            catalogs.set_values("shop", ["Ash", "Birch"] if turn % 2 else ["Cedar", "Elm"])

    writer = threading.Thread(target=change)
    writer.start()
    while writer.is_alive():
        assert found(catalogs, "ash birch cedar elm") in (["Ash", "Birch"], ["Cedar", "Elm"])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("Blue Heron", "as a list"),
        (None, "as a list"),
        (["fine", 7], "value 2: expected text"),
        (["?!"], "no letter or digit"),
        (["x" * 201], "longer than 200"),
        ([{"value": "a", "alias": "b"}], "'aliases'"),
        ([{"value": "a", "aliases": 3}], "list of spellings"),
    ],
)
def test_bad_values_are_refused_and_the_old_ones_stay(values, cause):
    catalogs = catalogs_of(shop=["Old"])
    with pytest.raises(CatalogError, match=cause):
        catalogs.set_values("shop", values)
    assert found(catalogs, "old") == ["Old"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("shop.csv", 'name,aliases,sounds like\n"Café, Bar",bistro|diner,\nZyxora,,six aura\n'),
        (
            "shop.CSV",
            "\ufeffsep=;\r\nShop;;;\r\n;;;\r\nFloor; Name ;Alias;Sounds-Like\r\n"
            '1;Café, Bar ;"bistro\r\ndiner";\r\n;;;\r\n2;Zyxora;;six aura',
        ),
        ("shop.tsv", "Shop\tAlias 1\tAlias 2\rCafé,\u00a0Bar\tbistro\tdiner\rZyxora\tsix aura\r"),
        ("shop.txt", "# Ground floor\nCafé, Bar | bistro | diner\n\n  Zyxora|six aura|\n"),
    ],
)
def test_files_load_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    (tmp_path / "~$shop.csv").write_bytes(b"\xff")
    catalogs = Catalogs(read)
    catalogs.load(tmp_path)
    assert catalogs.spellings() == {"shop": ("Café, Bar", "bistro", "diner", "Zyxora", "six aura")}
    assert found(catalogs, "diner or six aura") == ["Café, Bar", "Zyxora"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("shop.csv", b"name\nok\nCaf\x81\n", "shop.csv: .*CSV UTF-8"),
        ("shop.csv", b"Zara\nVolt\n", "shop.csv:1: add a heading row"),
        ("shop.csv", b"name\nCafe, Bar\n", "shop.csv:2: more cells"),
        ("shop.csv", b'name\n"Cafe\nZara\n', "shop.csv:2: check the quotes"),
        ("shop.csv", b"name,aliases\n,bistro\n", "shop.csv:2: .*empty"),
        ("shop.csv", b"", "shop.csv:1: add a heading row"),
        ("shop.txt", b"ok\n---\n", "shop.txt:2: .*no letter"),
        ("shop.xlsx", b"PK", "shop.xlsx: .*CSV UTF-8"),
    ],
)
def test_a_bad_file_names_its_line_and_changes_nothing(tmp_path, name, content, cause):
    (tmp_path / "room.txt").write_text("hall")
    (tmp_path / name).write_bytes(content)
    catalogs = Catalogs(read)
    with pytest.raises(CatalogError, match=cause):
        catalogs.load(tmp_path)
    assert catalogs.spellings() == {}
