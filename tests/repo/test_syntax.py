import pytest

from gate.repo.syntax import read_source

PYTHON = '''"""def test_in_a_docstring(): ..."""
@pytest.fixture
def test_data(): ...
class TestCart:
    @mark(
        1,
    )
    async def test_total(self):
        def test_inner(): ...
if WINDOWS:
    def test_path(): ...
'''
TYPESCRIPT = """// it("in a comment", f)
describe.each<number>([1])("cart", () => {
  it.skip('won\\'t add', () => {});
  for (const row of rows) {
    test.each([1])(`row %s`, () => { expect(/a/.test("a")) });
  }
});
"""
GO = "package a\nfunc TestMain(m *M) {}\nfunc Testify() {}\nfunc TestCart(t *T) {\n}\n"
RUST = "fn total() {}\n#[cfg(test)]\nmod tests {\n    fn helper() {}\n    #[tokio::test]\n    async fn adds() {}\n}\n"
JAVA = "class A {\n  @Test\n  void adds() {\n    run();\n  }\n}\n"


@pytest.mark.parametrize(
    ("path", "text", "tests"),
    [
        ("a.py", PYTHON, [("test_total", 5, 8, 9), ("test_path", 11, 11, 11)]),
        ("a.ts", TYPESCRIPT, [("won't add", 3, 3, 3), ("row %s", 5, 5, 5)]),
        ("a_test.go", GO, [("TestCart", 4, 4, 5)]),
        ("lib.rs", RUST, [("adds", 6, 6, 6)]),
        ("A.java", JAVA, [("adds", 2, 3, 4)]),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_tests_are_found_with_their_lines(path, text, tests, saved):
    assert read_source(path, saved(text)).tests() == tests


def test_a_function_goes_by_what_it_is_assigned_to():
    text = b"const add = (a) =>\n  a.map((b) => b);\nclass A { total() {} }\n"
    assert [span.name for span in read_source("a.js", text).functions()] == ["add", "total"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "from .lazy import a\nif a:\n    lazy import json\nlazy from shop import (\n    cart,\n)\n"),
        ("a.py", "merged = {**load(name)[0] for name in names}\nrates = {**base, 'all': [n for n in names]}\n"),
        ("a.py", "class Box[\n    T: Sized = list[int],\n]:\n    def get[U = str](self, key=1): ...\n"),
        ("a.py", "try:\n    greet(t'{name}', *[*row for row in rows])\nexcept OSError, ValueError:\n    pass\n"),
        ("a.ts", "export type * from './types'\nimport defer * as cart from './cart'\n"),
        ("a.js", "import source code from './cart.wasm'\nclass Cart { accessor total = 0 }\n"),
    ],
)
def test_the_newest_syntax_is_read_and_keeps_its_text(path, text):
    root = read_source(path, text.encode()).root
    assert not root.has_error
    assert root.text.decode() == text
