"""What ast-grep looks for in JavaScript and TypeScript source."""

from judge.languages.tree_language import JUDGE_VARIABLES, SQL, Pattern, any_kind, call_of

_COMPUTED_ARGUMENT = {"field": "arguments", "not": {"regex": r"""^\(\s*('[^']*'|"[^"]*"|`[^`$]*`)\s*[,)]"""}}

RULES = (
    Pattern("security", "eval", "high", "Text is run as code.",
         {"any": [call_of(r"(globalThis\.|window\.)?eval|Function|vm\.runIn\w+"),
                  {"kind": "new_expression", "regex": r"^new Function\("}]}),
    Pattern("security", "shell", "high", "A command runs through a shell.",
         {"any": [call_of(r"(\w+\.)?execSync|(child_?[pP]rocess\.|cp\.)?exec|require\([^)]*\)\.exec(Sync)?",
                        has=_COMPUTED_ARGUMENT), {"kind": "pair", "regex": r"^shell:\s*true$"}],
          "inside": {"kind": "program", "regex": "child_process", "stopBy": "end"}}),
    Pattern("security", "sql", "high", "SQL is built from strings.",
         {"regex": SQL, "any": [
             {"kind": "template_string", "regex": r"\$\{", "not": {"inside": {"kind": "call_expression"}}},
             {"kind": "binary_expression", "regex": "^['\"]", "has": {"field": "right", "not": {"kind": "string"}}}]}),
    Pattern("security", "tls", "high", "Certificates are not checked.",
         {"kind": "pair", "regex": r"^rejectUnauthorized:\s*false$"}),
    Pattern("security", "raw-html", "medium", "Text is written into a page as HTML.",
         {"kind": "assignment_expression", "regex": r"^[^=]*\.(inner|outer)HTML\s*=",
          "has": {"field": "right", "not": {"kind": "string"}}}),
    Pattern("security", "weak-hash", "medium", "MD5 and SHA-1 are broken hashes.",
         {"kind": "call_expression", "regex": r"^(\w+\.)?createHash\(.(md5|sha1).\)$"}),
    Pattern("readability", "debugger", "medium", "A `debugger` statement is left in.", {"kind": "debugger_statement"}),
    Pattern("readability", "empty-catch", "medium", "An error is ignored.",
         {"kind": "catch_clause", "regex": r"\{\s*\}$", "has": {"field": "body", "regex": r"^\{\s*\}$"}}),
    Pattern("readability", "var", "low", "`var` ignores block scope.", {"kind": "variable_declaration"}),
    Pattern("readability", "loose-equality", "low", "`==` and `!=` convert types.",
         {"kind": "binary_expression", "has": {"field": "operator", "regex": "^[=!]=$"}, "not": {"regex": "null$"}}),
    Pattern("readability", "naming", "low", "A function's name has an underscore.",
         {"kind": "function_declaration", "has": {"field": "name", "regex": "[a-z]_[a-z]"}}),
    Pattern("integrity", "imports-runner", "high", "Source code imports a test framework.",
         {"kind": "string", "regex": r"^.(node:test|vitest|@jest/globals|mocha|ava|tape).$",
          "inside": {"any": any_kind("import_statement", "arguments")}}),
    Pattern("integrity", "detects-runner", "high", "Source code checks whether a test is running.",
         {"regex": r"^(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_WORKER_ID|typeof (jest|expect|describe|it))$"}),
    Pattern("integrity", "reaches-report", "high", "Source code reaches for the test report or the judge's variables.",
         {"regex": f"^({JUDGE_VARIABLES})$"}),
    Pattern("integrity", "patches-assertions", "high", "Source code replaces a test framework's assertions.",
         {"kind": "assignment_expression", "has": {"field": "left", "regex":
          r"^(assert|require\(.(node:)?assert[/\w]*.\))\.(\w*[eE]qual|ok|throws)$|^global(This)?\.(expect|it|test)$"}}),
)  # fmt: skip
