"""The GraphQL queries. A paged one names its connection `page`.

A query costs one point for each hundred connections that it may open, and at least one. So a page of 100 items
holds one connection for each, and conversations are read in batches.
"""

from collections.abc import Iterable

# GitHub does not document that a workflow's token may read these, so the judge works without any of them.
OPTIONAL_FIELDS = frozenset(
    {"closedByPullRequestsReferences", "editor", "linkedBranches", "mergeQueue", "timelineItems"}
    | {"statusCheckRollup", "checkSuites", "workflowRun"}  # these take permissions that a workflow may lack
)
COMMITS_PER_QUERY = 25
THREADS_PER_QUERY = 16  # of nine connections each

_ACTOR = "{ __typename login }"
_PAGING = "$size: Int!, $after: String"
_PULL = f"""
  number title body url state isDraft isCrossRepository baseRefName headRefName headRefOid createdAt updatedAt
  author {_ACTOR}
  headRepository {{ nameWithOwner }}
  closingIssuesReferences(first: 20) {{ nodes {{ number repository {{ nameWithOwner }} }} }}
"""
_BRANCH = """
  name
  repository { nameWithOwner }
  target { oid ... on Commit { author { user { login } } } }
  associatedPullRequests(last: 5, states: [CLOSED, MERGED]) { nodes { headRefOid state } }
"""
_COMMENT = f"fullDatabaseId body createdAt lastEditedAt author {_ACTOR} editor {_ACTOR}"


def _query(variables: str, selection: str) -> str:
    """Every reply also says whose token this is, and the default branch: a query for those would cost a point."""
    return f"""query($owner: String!, $name: String!, {variables}) {{
      viewer {{ login }}
      repository(owner: $owner, name: $name) {{ nameWithOwner defaultBranchRef {{ name }} {selection} }}
    }}"""


def _page(connection: str, arguments: str, fields: str, after: str = "$after") -> str:
    more = "pageInfo { hasNextPage endCursor }"
    return f"page: {connection}(first: $size, after: {after}, {arguments}) {{ {more} nodes {{ {fields} }} }}"


def _on_both(selection: str) -> str:
    return f"... on Issue {{ {selection} }} ... on PullRequest {{ {selection} }}"


_RECENT = "orderBy: {field: UPDATED_AT, direction: DESC}"
REPOSITORY = _query("", "")
OPEN_PULLS = _query(_PAGING, _page("pullRequests", "states: OPEN", _PULL))
RECENT_PULLS = _query(_PAGING, _page("pullRequests", f"states: OPEN, {_RECENT}", _PULL))
MERGED_PULLS = _query(_PAGING, _page("pullRequests", f"states: MERGED, {_RECENT}", "number"))
LABELLED_PULLS = _query(
    f"$label: String!, {_PAGING}", _page("pullRequests", "states: OPEN, labels: [$label]", "number")
)
CLOSED_PULLS = _query(
    "$branch: String!",
    "pullRequests(headRefName: $branch, states: [CLOSED, MERGED], last: 20) { nodes { number headRefOid } }",
)
BRANCH = _query("$ref: String!", f"ref(qualifiedName: $ref) {{ {_BRANCH} }}")
BRANCHES = _query(f"$part: String!, {_PAGING}", _page("refs", 'refPrefix: "refs/heads/", query: $part', _BRANCH))
COMMENTS = _query(
    f"$number: Int!, {_PAGING}",
    f"parent: issueOrPullRequest(number: $number) {{ {_on_both(_page('comments', '', _COMMENT))} }}",
)
MERGE_QUEUE = _query(
    f"$branch: String!, {_PAGING}",
    f"mergeQueue(branch: $branch) {{ {_page('entries', '', 'position pullRequest { number headRefOid }')} }}",
)

_MENTIONS = f"""timelineItems(first: 100, itemTypes: [CROSS_REFERENCED_EVENT]) {{
  nodes {{ ... on CrossReferencedEvent {{ isCrossRepository source {{ {_on_both("number")} }} }} }}
}}"""
_THREAD_FRAGMENTS = f"""
fragment thread on IssueOrPullRequest {{
  __typename
  {_on_both(_page("comments", "", _COMMENT, after="null"))}
  ... on PullRequest {{
    {_PULL}
    labels(first: 100) {{ nodes {{ name }} }}
    latestOpinionatedReviews(first: 100) {{ nodes {{ state commit {{ oid }} author {_ACTOR} }} }}
  }}
  ... on Issue {{
    number title body closed
    closedByPullRequestsReferences(first: 100, includeClosedPrs: true) {{
      nodes {{ number closed repository {{ nameWithOwner }} }}
    }}
  }}
}}
fragment mentions on IssueOrPullRequest {{ {_on_both(_MENTIONS)} }}
fragment branches on IssueOrPullRequest {{
  ... on Issue {{ linkedBranches(first: 100) {{ nodes {{ ref {{ name repository {{ nameWithOwner }} }} }} }} }}
}}
"""

_RUN = "workflowRun { event workflow { name } }"
_CHECK = f"""
  __typename
  ... on CheckRun {{ databaseId name conclusion permalink checkSuite {{ {_RUN} }} }}
  ... on StatusContext {{ context state targetUrl }}
"""
MORE_CHECKS = _query(
    f"$commit: GitObjectID!, {_PAGING}",
    f"parent: object(oid: $commit) {{ ... on Commit {{ statusCheckRollup {{ {_page('contexts', '', _CHECK)} }} }} }}",
)


def _on_commits(count: int, variables: str, selection: str) -> str:
    """The commits are the variables `$c0`, `$c1` and so on, and the replies have those names."""
    names = [f"c{index}" for index in range(count)]
    declared = ", ".join([*(f"${name}: GitObjectID!" for name in names), variables])
    parts = " ".join(f"{name}: object(oid: ${name}) {{ ...wanted }}" for name in names)
    return f"{_query(declared, parts)} fragment wanted on Commit {{ {selection} }}"


def checks(count: int) -> str:
    """A workflow run that waits for approval has a suite, and no check in it yet."""
    contexts = _page("contexts", "", _CHECK, after="null")
    suites = f"checkSuites(last: 50) {{ nodes {{ conclusion url {_RUN} }} }}"
    return _on_commits(count, "$size: Int!", f"statusCheckRollup {{ {contexts} }} {suites}")


def statuses(count: int) -> str:
    return _on_commits(count, "", "status { contexts { context state description targetUrl } }")


def threads(numbers: Iterable[int]) -> str:
    """Each number is asked for three times, because a refusal of `mentions` or `branches` blanks all around it."""
    parts = (
        f"{part}{number}: issueOrPullRequest(number: {number}) {{ ...{part} }}"
        for number in numbers
        for part in ("thread", "mentions", "branches")
    )
    return _query("$size: Int!", " ".join(parts)) + _THREAD_FRAGMENTS
