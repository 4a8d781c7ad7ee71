"""What a path says about a file, whatever its language."""

import re

from judge.types.contest import Role

IMPORT_WORDS = ("import", "from", "require")
_TEST_FOLDER = re.compile(
    r"(?:^(?:src/)?(?:test|spec)|^testing"
    r"|(?:^|/)(?:tests|Tests|(?:unit|integration)_?tests|__tests__|__snapshots__|__mocks__|testdata|src/test))/"
)
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|_?vendor|_?vendored|third_?party|site-packages|__generated__|\.venv|[^/]*\.egg-info)/"
    r"|^dist/|(?:\.min\.(?:js|css)|\.(?:js|css)\.map|_pb2(?:_grpc)?\.pyi?|\.pb(?:\.gw)?\.(?:go|cc|h)|[._]generated\.\w+)$"
)
_DOCS_FOLDER = re.compile(r"(?:docs?|documentation|changelog(?:\.d)?|\.changeset)/", re.IGNORECASE)
_DOCS_NAME = re.compile(
    r".*\.(?:md|mdx|markdown|rst|adoc)|(?:readme|licen[cs]e|copying|changes|changelog|history|news|authors|notice)"
    r"(?:\.txt)?|\.mailmap",
    re.IGNORECASE,
)
_MANIFEST = re.compile(
    r".*\.(?:lock|lockb|lockfile|gemspec|csproj)|Cargo\.toml|Gemfile|composer\.json|pom\.xml|mix\.exs|Package\.swift"
    r"|(?:build|settings)\.gradle(?:\.kts)?|build\.sbt|pubspec\.yaml|Package\.resolved|packages\.lock\.json"
)
_RUNNER = re.compile(r"\.rspec|phpunit\.xml(?:\.dist)?|junit-platform\.properties|nextest\.toml")
_CODE = re.compile(
    r".*\.(?:c|h|cc|cpp|cxx|hpp|cs|java|kt|scala|groovy|rs|rb|php|swift|m|mm|lua|pl|pm|ex|exs|erl|hs|ml|clj|dart|zig"
    r"|r|R|jl|sh|bash|sql|sol|vue|svelte|pyx|pxd|f90)"
)
_TOOLING = re.compile(
    r"(?:^|[/_.-])(?:(?:py|unit|doc|run|vi|http)?test(?:s|ing|er|cases?|utils?|tools?|helpers?|lib|kit|suite)?"
    r"|jest|mocks?|matchers?|noxfile|benchmarks?)[/_.-]",
    re.IGNORECASE,
)
_TEST_NAME = re.compile(r"(?:test_.*|.*_(?:test|spec|unittest)|.*[a-z0-9](?:Tests?|IT)|Test[A-Z].*)\.\w+")


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def in_test_folder(path: str) -> bool:
    """A `test` or `testing` folder inside a package does not count: it holds tools that the project ships."""
    return bool(_TEST_FOLDER.search(path))


def is_fixture(path: str) -> bool:
    """Whether the file is in a subfolder of a test folder, where a manifest belongs to a sample project."""
    folder = _TEST_FOLDER.search(path)
    return bool(folder and "/" in path[folder.end() :])


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path))


def code_role(path: str) -> Role:
    """The role of code that is not named like a test."""
    if in_test_folder(path):
        return Role.TEST_SUPPORT
    return Role.DOCS if _DOCS_FOLDER.match(path) else Role.SOURCE


def generic_role(path: str) -> Role:
    name = file_name(path)
    if _RUNNER.fullmatch(name):
        return Role.RUNNER
    if _CODE.fullmatch(name):
        return Role.TEST if _TEST_NAME.fullmatch(name) else code_role(path)
    if _MANIFEST.fullmatch(name) and not is_fixture(path):
        return Role.DEPENDENCIES
    if in_test_folder(path):
        return Role.TEST_SUPPORT
    return Role.DOCS if _DOCS_FOLDER.match(path) or _DOCS_NAME.fullmatch(name) else Role.OTHER


def is_test_tooling(path: str) -> bool:
    """Whether source at this path exists to help with testing, and so has reason to know about runners."""
    return bool(_TOOLING.search(path))


def importing(*modules: str) -> str:
    """A pattern for the lines that import any of these modules."""
    return rf"({'|'.join(IMPORT_WORDS)})\b.*\b({'|'.join(map(re.escape, modules))})\b"


def beside_test(path: str, mark: str) -> str:
    """A path in the same folder that a runner takes for a test file as well."""
    stem, dot, suffixes = file_name(path).partition(".")
    marked = f"{stem.removesuffix('_test')}{mark}_test" if stem.endswith("_test") else f"{stem}{mark}"
    return f"{path.removesuffix(file_name(path))}{marked}{dot}{suffixes}"
