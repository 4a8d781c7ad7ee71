# The packages, and the pattern for the tests, in $JUDGE_TEST_FILES.
judge_go_packages() {
  for file in $JUDGE_TEST_FILES; do
    case $file in *_test.go) [ -f "$file" ] && echo "./$(dirname "$file")" ;; esac
  done | sort -u
}
judge_go_tests() {
  echo "^($(cat /dev/null $JUDGE_TEST_FILES 2>/dev/null | sed -nE 's/^func ((Test|Example|Fuzz)[^ (]*).*/\1/p' | tr '\n' '|'))\$"
}

# Turns the output of `go test -json` into JUnit XML, and returns its exit code, which is $1.
# A case's `file` is its package's folder in the tree.
judge_go_report() {
  MODULES=$(go list -m -f '{{.Path}}={{.Dir}}' 2>/dev/null) LC_ALL=C awk '
    function get(key,  text) {
      if (!match($0, "\"" key "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
      text = substr($0, RSTART + length(key) + 4, RLENGTH - length(key) - 5)
      gsub(/\\\\/, "\001", text); gsub(/\\[nt]/, " ", text); gsub(/\\"/, "\"", text)
      gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text); gsub(/\\u0026/, "\\&", text); gsub(/\001/, "\\", text)
      return text
    }
    function quote(text) {
      gsub(/&/, "\\&amp;", text); gsub(/</, "\\&lt;", text); gsub(/"/, "\\&quot;", text)
      gsub(/[\001-\037]|\357\277[\276\277]/, " ", text)
      return "\"" text "\""
    }
    function folder(package,  count, modules, i, at, best, found) {
      count = split(ENVIRON["MODULES"], modules, "\n")
      for (i = 1; i <= count; i++) {
        at = index(modules[i], "=")
        if (at > best + 0 && index(package "/", substr(modules[i], 1, at - 1) "/") == 1) {
          best = at
          found = "." substr(modules[i], at + 1 + length(ENVIRON["JUDGE_TREE"])) substr(package, at) "/"
        }
      }
      return found
    }
    # A test goes on after `t.Error`, so each line that a failed one logged is a failure.
    function results(id, result, message) {
      if (result == "failure" && message !~ /^panic: / && id in logged) return logged[id]
      return result ? "<" result " message=" quote(message) "/>" : ""
    }
    function note(id, line,  place) {
      place = substr(line, RSTART, RLENGTH); line = substr(line, RLENGTH + 1); gsub(/[^A-Za-z0-9_.:-]/, "", place)
      if (!(id in said)) said[id] = line
      if (++notes[id] <= 100) logged[id] = logged[id] "<failure message=" quote("AssertionError: " line) ">" place "</failure>"
    }
    function emit(package, test, result, message) {
      if (result == "failure" || result == "error") { failed[package] = 1; print package, test, message }
      cases[++total] = "<testcase classname=" quote(test == "" ? "" : package) " name=" quote(test == "" ? package : test) \
        " file=" quote(folder(package)) ">" results(package SUBSEP test, result, message) "</testcase>"
    }
    function built(line) {
      if (line ~ /^# /) { split(line, words, " "); building = words[2]; sub(/_test$/, "", building) }
      else if (!(building in broken)) broken[building] = "BuildError: " line
    }
    !/^\{/ {
      print
      if ($1 == "FAIL" && /\[(build|setup) failed\]/) emit($2, "", "error", broken[$2]); else built($0)
      next
    }
    {
      action = get("Action"); package = get("Package"); test = get("Test"); output = get("Output"); id = package SUBSEP test
      if (action == "build-output") { print output; built(output) }
      else if (action == "run") running[id] = 1
      else if (output ~ /^panic: /) { said[id] = output; sub(/\/.*/, "", test); said[package SUBSEP test] = output }
      else if (match(output, /^ +[^ ]+\.go:[0-9]+: */)) note(id, output)
      else if (action ~ /^(pass|fail|skip)$/ && test != "") {
        delete running[id]
        message = said[id] ~ /^panic: / || action == "skip" ? said[id] : "AssertionError: " said[id]
        emit(package, test, action == "fail" ? "failure" : action == "skip" ? "skipped" : "", message)
      } else if (action == "fail" && !(package in failed)) {
        emit(package, "", "error", package in broken ? broken[package] : said[id] ? said[id] : broken[building])
      }
    }
    END {
      for (id in running) { split(id, names, SUBSEP); emit(names[1], names[2], "error", said[id] ? said[id] : "did not finish") }
      if (!total) exit
      print "<testsuite>" > ENVIRON["JUNIT_XML"]
      for (i = 1; i <= total; i++) print cases[i] > ENVIRON["JUNIT_XML"]
      print "</testsuite>" > ENVIRON["JUNIT_XML"]
    }' "$JUDGE_OUT/go.log"
  rm -f "$JUDGE_OUT/go.log"
  return "$1"
}
