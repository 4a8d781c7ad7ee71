"""The GraphQL queries. Each takes `$owner` and `$name`; a paged one takes `$after` and names its connection `page`."""

_ACTOR = "fragment actor on Actor { __typename login }"
_MORE = "pageInfo { hasNextPage endCursor }"
_PULL = f"""
fragment pull on PullRequest {{
  number title body url state isDraft isCrossRepository baseRefName headRefName headRefOid
  author {{ ...actor }}
  headRepository {{ nameWithOwner }}
  labels(first: 100) {{ nodes {{ name }} }}
  closingIssuesReferences(first: 20) {{ nodes {{ number repository {{ nameWithOwner }} }} }}
}}
{_ACTOR}
"""
_BRANCH = """
fragment branch on Ref {
  name
  repository { nameWithOwner }
  target { oid ... on Commit { author { user { login } } } }
  associatedPullRequests(last: 5, states: [CLOSED, MERGED]) { nodes { headRefOid state } }
}
"""


def _query(variables: str, selection: str, fragments: str = "") -> str:
    head = f"query($owner: String!, $name: String!, {variables})"
    return f"{head} {{ repository(owner: $owner, name: $name) {{ {selection} }} }} {fragments}"


VIEWER = "query { viewer { login } }"
DEFAULT_BRANCH = _query("", "nameWithOwner defaultBranchRef { name }")
OPEN_PULLS = _query(
    "$after: String",
    f"page: pullRequests(states: OPEN, first: 100, after: $after) {{ {_MORE} nodes {{ ...pull }} }}",
    _PULL,
)
MERGED_PULLS = _query(
    "$after: String",
    f"""page: pullRequests(states: MERGED, first: 100, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}})
    {{ {_MORE} nodes {{ number }} }}""",
)
CLOSED_PULLS = _query(
    "$branch: String!",
    "pullRequests(headRefName: $branch, states: [CLOSED, MERGED], last: 20) { nodes { ...pull } }",
    _PULL,
)
NUMBERED = _query(
    "$number: Int!",
    """issueOrPullRequest(number: $number) {
      __typename
      ... on PullRequest { ...pull }
      ... on Issue {
        number title body closed
        linkedBranches(first: 100) { nodes { ref { ...branch } } }
        closedByPullRequestsReferences(first: 100, includeClosedPrs: true) {
          nodes { number closed repository { nameWithOwner } }
        }
      }
    }""",
    _PULL + _BRANCH,
)
BRANCH = _query("$ref: String!", "ref(qualifiedName: $ref) { ...branch }", _BRANCH)
BRANCHES = _query(
    "$part: String!, $after: String",
    f"""page: refs(refPrefix: "refs/heads/", query: $part, first: 100, after: $after)
    {{ {_MORE} nodes {{ ...branch }} }}""",
    _BRANCH,
)
COMMENTS = _query(
    "$number: Int!, $after: String",
    """issueOrPullRequest(number: $number) {
      ... on Issue { page: comments(first: 100, after: $after) { ...comments } }
      ... on PullRequest { page: comments(first: 100, after: $after) { ...comments } }
    }""",
    f"""fragment comments on IssueCommentConnection {{
      {_MORE}
      nodes {{ fullDatabaseId body createdAt lastEditedAt author {{ ...actor }} editor {{ ...actor }} }}
    }} {_ACTOR}""",
)
REVIEWS = _query(
    "$number: Int!, $after: String",
    f"""pullRequest(number: $number) {{
      page: latestOpinionatedReviews(first: 100, after: $after)
      {{ {_MORE} nodes {{ state commit {{ oid }} author {{ ...actor }} }} }}
    }}""",
    _ACTOR,
)
MERGE_QUEUE = _query(
    "$branch: String!, $after: String",
    f"""mergeQueue(branch: $branch) {{
      page: entries(first: 100, after: $after) {{ {_MORE} nodes {{ position pullRequest {{ number headRefOid }} }} }}
    }}""",
)
