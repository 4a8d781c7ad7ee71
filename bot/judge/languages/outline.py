"""What a source file declares and offers to others, in terms that are the same in every language."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """A function, class, method or private variable."""

    name: str
    owner: str = ""  # a method's class
    line: int
    size: int  # its lines of code; a class's are without those of its methods, where they are declared apart
    uses: frozenset[str]  # the names in its code
    is_public: bool
    is_hook: bool = False  # something may call it without naming it: a framework, or the language
    bases: tuple[str, ...] = ()  # those that could make it a hook
    is_thin: bool = False  # a class with next to no behaviour
    forwards_to: str = ""  # the function that it hands its arguments to, if it does nothing else
    shape: tuple[str, ...] = ()  # a function's code, whatever it calls itself and its variables


@dataclass(frozen=True)
class Outline:
    declarations: tuple[Declaration, ...] = ()
    uses: frozenset[str] = frozenset()  # the names in the code outside them
    exports: frozenset[str] = frozenset()  # those that it lists for others to import
    unreachable: tuple[range, ...] = ()  # lines that can never run


@dataclass(frozen=True, kw_only=True)
class Signature:
    """How a function or method is called."""

    name: str
    owner: str = ""  # a method's class
    kind: str = ""  # what else a caller must know, such as "async" or "property"
    required: tuple[str, ...] = ()
    optional: tuple[tuple[str, str], ...] = ()  # each with its default
    calls: frozenset[str] = frozenset()  # the names that it calls in turn


@dataclass(frozen=True, kw_only=True)
class Break:
    """A change to the public interface that can stop a caller from working."""

    path: str
    line: int = 0
    name: str
    parameter: str = ""
    change: str = "removed"  # for a parameter also "moved", "required" or "restricted" (to position or keyword)
