"""GraphQL: GitHub's real schema executes over these values, so a wrong query or a wrong reply is an error."""

from functools import cache, partial

from graphql import FieldNode, FragmentSpreadNode, GraphQLError, execute_sync, parse, validate, value_from_ast_untyped

from tests.support.github.schemas import graphql_schema
from tests.support.github.world import Pull

TIME_OUT = "Something went wrong while executing your query. This may be the result of a timeout."


class ReportedError(Exception):
    """An error that GitHub reports with a `type`."""


@cache
def _checked(query):
    document = parse(query)
    return document, validate(graphql_schema(), document)


def _strict(source, info, **arguments):
    if info.field_name in info.context.refused:
        _forbidden()
    value = source[info.field_name]
    return value(**arguments) if callable(value) else value


def _requests(node, fragments, variables, parents=1):
    """GitHub's published rule: a connection is one request for each item that its parents' pages may hold."""
    total = 0
    for child in node.selection_set.selections if node.selection_set else ():
        arguments = child.arguments if isinstance(child, FieldNode) else ()
        sizes = [
            value_from_ast_untyped(a.value, variables) for a in arguments or () if a.name.value in ("first", "last")
        ]
        target = fragments[child.name.value] if isinstance(child, FragmentSpreadNode) else child
        total += parents * bool(sizes) + _requests(target, fragments, variables, parents * max(sizes, default=1))
    return total


def points(query, variables):
    operation, *fragments = parse(query).definitions
    return max(1, int(_requests(operation, {each.name.value: each for each in fragments}, variables) / 100 + 0.5))


def answer(world, query, variables):
    """The reply, and what was wrong with the query or with our values."""
    try:
        document, errors = _checked(query)
    except GraphQLError as error:
        errors = [error]
    if errors:
        return {"errors": [error.formatted for error in errors]}, [error.message for error in errors]
    world.points += points(query, variables)  # a time-out is charged too
    if (variables or {}).get("size", 0) > world.slowest_page:
        return {"data": None, "errors": [{"message": TIME_OUT}]}, []
    graph = Graph(world)
    root = {"viewer": {"login": world.viewer}, "repository": graph.repository, "createIssue": graph.create_issue}
    root |= {"createPullRequest": graph.create_pull, "closeIssue": graph.close, "closePullRequest": graph.close}
    result = execute_sync(graphql_schema(), document, root, world, variable_values=variables, field_resolver=_strict)
    reply, problems = {"data": result.data}, []
    for error in result.errors or ():
        if isinstance(error.original_error, ReportedError):
            kind, message = error.original_error.args
            reply.setdefault("errors", []).append(error.formatted | {"type": kind, "message": message})
        else:
            problems.append(f"{error.path}: {error.message}")
    return reply, problems


def _connection(items, first=None, last=None, after=None, build=lambda item: item):
    assert 0 < (first or last or 0) <= 100, "a connection needs `first` or `last`, of at most 100"
    start = max(0, len(items) - last) if last else int(after or 0)
    end = len(items) if last else start + first
    more = {"hasNextPage": end < len(items), "endCursor": str(end)}
    return {"nodes": [build(item) for item in items[start:end]], "pageInfo": more}


def _actor(login):
    if login is None:
        return None
    return {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


def _named(repository):
    return repository and {"nameWithOwner": repository}


def _forbidden():
    raise ReportedError("FORBIDDEN", "Resource not accessible by integration")


class Graph:
    def __init__(self, world):
        self.world = world

    def repository(self, owner, name, **_):
        if f"{owner}/{name}".lower() not in (self.world.name, *self.world.former_names):
            raise ReportedError("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return {
            "id": "R_1",
            "nameWithOwner": self.world.name,
            "defaultBranchRef": {"name": "main"},
            "pullRequests": self.pulls,
            "pullRequest": self.numbered,
            "issueOrPullRequest": self.numbered,
            "ref": lambda qualifiedName: self.ref(qualifiedName.removeprefix("refs/heads/")),
            "refs": self.refs,
            "mergeQueue": self.merge_queue,
            "object": self.commit,
        }

    def create_issue(self, input):
        return {"issue": self.issue(self.world.issue(len(self.world.items) + 1, input["title"], input["body"]))}

    def create_pull(self, input):
        branch, fields = input["headRefName"], {"title": input["title"], "body": input["body"], "author": "maintainer"}
        number, head = len(self.world.items) + 1, self.world.tips()[branch]
        return {
            "pullRequest": self.pull(self.world.pull(number, branch, head=head, base=input["baseRefName"], **fields))
        }

    def close(self, input):
        self.world.items[int(input.get("issueId") or input["pullRequestId"])].state = "CLOSED"
        return {"clientMutationId": None}

    def pulls(self, states, headRefName=None, orderBy=None, labels=None, **page):
        found = [pull for pull in self.world.pulls() if pull.state in states and headRefName in (None, pull.branch)]
        found = [pull for pull in found if labels is None or set(labels) & set(pull.labels)]
        if orderBy:
            assert orderBy == {"field": "UPDATED_AT", "direction": "DESC"}
            found.sort(key=lambda pull: pull.updated, reverse=True)
        return _connection(found, **page, build=self.pull)

    def numbered(self, number):
        item = self.world.items.get(number)
        if item is None:
            raise ReportedError("NOT_FOUND", f"Could not resolve to an issue or pull request numbered {number}.")
        return self.pull(item) if isinstance(item, Pull) else self.issue(item)

    def common(self, item):
        return {
            "id": str(item.number),
            "number": item.number,
            "title": item.title,
            "body": item.body,
            "closed": item.state != "OPEN",
            "repository": _named(self.world.name),
            "comments": partial(self.comments, item.number),
            "timelineItems": partial(self.mentions, item.number),
        }

    def mentions(self, number, itemTypes, **page):
        assert itemTypes == ["CROSS_REFERENCED_EVENT"]
        event = {"__typename": "CrossReferencedEvent", "isCrossRepository": False}
        return _connection(self.world.mentions(number), **page, build=lambda n: event | {"source": self.numbered(n)})

    def comments(self, number, **page):
        return _connection([c for c in self.world.all_comments if c.number == number], **page, build=self.comment)

    def comment(self, comment):
        return {
            "fullDatabaseId": str(comment.id),
            "body": comment.body,
            "createdAt": comment.created,
            "lastEditedAt": comment.edited,
            "author": _actor(comment.author),
            "editor": _actor(comment.editor),
        }

    def issue(self, issue):
        def closers(includeClosedPrs, first, **_):
            here = [pull for pull in self.world.pulls() if issue.number in self.world.closed_by(pull)]
            nodes = [self.pull(pull) for pull in here if includeClosedPrs or pull.state == "OPEN"]
            nodes += [{"number": n, "closed": False, "repository": _named(name)} for name, n in issue.foreign_pulls]
            return _connection(nodes, first)

        return self.common(issue) | {
            "__typename": "Issue",
            "closedByPullRequestsReferences": closers,
            "linkedBranches": partial(_connection, issue.linked_branches, build=lambda name: {"ref": self.ref(name)}),
        }

    def pull(self, pull):
        reviews = [
            {"author": _actor(author), "state": state, "commit": {"oid": commit}}
            for author, (state, commit) in pull.reviews.items()
        ]
        return self.common(pull) | {
            "__typename": "PullRequest",
            "url": f"{self.world.url}/{self.world.name}/pull/{pull.number}",
            "state": pull.state,
            "createdAt": pull.opened,
            "updatedAt": pull.updated,
            "isDraft": pull.draft,
            "isCrossRepository": pull.repository != self.world.name,
            "baseRefName": pull.base,
            "headRefName": pull.branch,
            "headRefOid": pull.head,
            "headRepository": _forbidden if pull.repository in self.world.forbidden_forks else _named(pull.repository),
            "author": _actor(pull.author),
            "labels": lambda first, orderBy: _connection([{"name": label} for label in pull.labels], first),
            "closingIssuesReferences": lambda first, **_: _connection(
                self.world.closed_by(pull), first, build=self.numbered
            ),
            "latestOpinionatedReviews": lambda writersOnly, **page: _connection(reviews, **page),
        }

    def ref(self, name, tips=None):
        commit = (tips or self.world.tips()).get(name)
        return commit and {
            "name": name,
            "repository": _named(self.world.name),
            "target": {"__typename": "Commit", "oid": commit, "author": {"user": None}},
            "associatedPullRequests": partial(self.pulls, headRefName=name),
        }

    def refs(self, refPrefix, query, **page):
        assert refPrefix == "refs/heads/"
        tips = self.world.tips()
        return _connection([name for name in tips if query in name], **page, build=partial(self.ref, tips=tips))

    def commit(self, oid):
        runs = [run for run in self.world.check_runs if run.commit == oid]
        latest = {status["context"]: status for status in self.world.all_statuses if status["sha"] == oid}
        statuses = [self.status(status) for status in latest.values()]
        contexts = [self.check_run(run) for run in runs if run.name] + statuses
        return {
            "__typename": "Commit",
            "status": {"contexts": statuses} if statuses else None,
            "statusCheckRollup": {"contexts": partial(_connection, contexts)} if contexts else None,
            "checkSuites": partial(_connection, runs, build=self.check_suite),
        }

    def status(self, status):
        fields = {"__typename": "StatusContext", "state": status["state"].upper(), "targetUrl": status["target_url"]}
        return fields | {"context": status["context"], "description": status["description"]}

    def check_run(self, run):
        fields = {"__typename": "CheckRun", "databaseId": run.id, "name": run.name, "conclusion": run.conclusion}
        link = f"{self.world.url}/{self.world.name}/runs/{run.id}"
        return fields | {"permalink": link, "checkSuite": self.check_suite(run)}

    def check_suite(self, run):
        return {
            "conclusion": run.conclusion,
            "url": f"{self.world.url}/{self.world.name}/commit/{run.commit}/checks?check_suite_id={run.id}",
            "workflowRun": run.workflow and {"event": run.event, "workflow": {"name": run.workflow}},
        }

    def merge_queue(self, branch):
        entries = [
            {"position": position, "pullRequest": self.numbered(number)}
            for position, number in enumerate(self.world.queue, 1)
        ]
        return {"entries": partial(_connection, entries)} if entries and branch == "main" else None
