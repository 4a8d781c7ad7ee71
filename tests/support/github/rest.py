"""The REST operations, by their paths in GitHub's OpenAPI description, with the limits that it leaves out."""

import re
from urllib.parse import unquote, urlencode

from tests.support.github.world import Pull

DOCS = {"documentation_url": "https://docs.github.com/rest"}
NOT_FOUND = 404, {"message": "Not Found"} | DOCS
FORBIDDEN = 403, {"message": "Resource not accessible by integration"} | DOCS
INVALID = 422, {"message": "Validation Failed"} | DOCS
ROUTES = {
    ("GET", "/issues/comments"): "list_comments",
    ("GET", "/issues/{issue_number}"): "read_issue",
    ("GET", "/issues/{issue_number}/comments"): "list_issue_comments",
    ("POST", "/issues/{issue_number}/comments"): "create_comment",
    ("PATCH", "/issues/comments/{comment_id}"): "edit_comment",
    ("DELETE", "/issues/comments/{comment_id}"): "delete_comment",
    ("GET", "/commits/{ref}/statuses"): "list_statuses",
    ("POST", "/statuses/{sha}"): "create_status",
    ("GET", "/collaborators/{username}/permission"): "permission",
    ("GET", "/activity"): "activity",
    ("GET", "/labels/{name}"): "read_label",
}


def find_route(method, path):
    """The described path, the operation's name, the repository and the other parameters."""
    if method == "GET" and (match := re.fullmatch("/users/([^/]+)", path)):
        return "/users/{username}", "read_user", None, unquote(match[1])
    if method == "GET":  # the description names this legacy route in its text
        path = re.sub(r"/statuses/(\w+)$", r"/commits/\1/statuses", path)
    for (verb, route), name in ROUTES.items():
        match = re.fullmatch("/repos/([^/]+/[^/]+)" + re.sub(r"{\w+}", "([^/]+)", route), path)
        if match and verb == method:
            return "/repos/{owner}/{repo}" + route, name, *map(unquote, match.groups())
    return None


class Rest:
    """One request. An operation returns the status and the body, and may add `headers`."""

    def __init__(self, world, repository, path, query, body):
        self.world, self.repository, self.path, self.query, self.body = world, repository, path, query, body
        self.api, self.headers = world.api_url, {}

    def list_comments(self):
        ordered = sorted(self.world.all_comments, key=lambda comment: comment.edited or comment.created)
        return self._page(ordered[::-1] if self.query.get("direction") == "desc" else ordered, self._comment)

    def read_issue(self, number):
        issue, url = self.world.items[int(number)], f"{self.api}{self.path}"
        fields = {"id": 1, "node_id": "I_1", "number": issue.number, "title": issue.title, "body": issue.body or None}
        fields |= {"state": issue.state.lower(), "locked": issue.locked, "labels": [], "comments": 0}
        fields |= dict.fromkeys(("user", "assignee", "milestone", "closed_at"))
        fields |= dict.fromkeys(("created_at", "updated_at"), self.world.now())
        return 200, fields | dict.fromkeys(
            ("url", "repository_url", "labels_url", "comments_url", "events_url", "html_url"), url
        )

    def list_issue_comments(self, number):
        return self._page([each for each in self.world.all_comments if each.number == int(number)], self._comment)

    def create_comment(self, number):
        item = self.world.items.get(int(number))
        if item and item.locked:
            return 403, {"message": "Unable to create comment because issue is locked."} | DOCS
        return self._refusal(item) or (
            201,
            self._comment(self.world.comment(item.number, self.world.viewer, self.body["body"])),
        )

    def edit_comment(self, identifier):
        comment = self._find(identifier)
        if refusal := self._refusal(comment and self.world.items[comment.number]):
            return refusal
        self.world.edit(comment, self.world.viewer, self.body["body"])
        return 200, self._comment(comment)

    def delete_comment(self, identifier):
        comment = self._find(identifier)
        if refusal := self._refusal(comment and self.world.items[comment.number]):
            return refusal
        self.world.all_comments.remove(comment)
        return 204, None

    def list_statuses(self, sha):
        return self._page([entry for entry in reversed(self.world.all_statuses) if entry["sha"] == sha], self._status)

    def create_status(self, sha):
        description = self.body.get("description") or ""
        if "statuses" not in self.world.writable:
            return FORBIDDEN
        if len(description) > 140 or max(description, default="") > "\uffff" or not re.fullmatch("[0-9a-f]{40}", sha):
            return INVALID
        return 201, self._status(self.world.set_status(sha, **self.body))

    def permission(self, login):
        if "permission" in self.world.refused:
            return FORBIDDEN
        level = self.world.access.get(login, "none")
        return 200, {"permission": level, "role_name": level, "user": self._user(login) | {"role_name": level}}

    def read_user(self, login):
        authors = {pull.author.lower() for pull in self.world.pulls() if pull.author}
        if login.lower() not in {*self.world.accounts, *self.world.access, *authors}:
            return NOT_FOUND
        profile = dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio"))
        profile |= dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0)
        profile |= dict.fromkeys(("created_at", "updated_at"), self.world.now())
        return 200, self._user(login) | profile | {"user_view_type": "public"}

    def read_label(self, name):
        labels = self.world.defined_labels.union(*(pull.labels for pull in self.world.pulls()))
        if name.casefold() not in map(str.casefold, labels):
            return NOT_FOUND
        fields = {"id": 1, "node_id": "L_1", "url": f"{self.api}{self.path}", "name": name}
        # The description requires `archived_by`, and does not let it be null.
        unset = {"description": None, "archived_at": None, "archived_by": self._user("maintainer")}
        return 200, fields | unset | {"color": "ffffff", "default": False}

    def activity(self):
        if self.repository != self.world.name and self.repository in self.world.private_forks:
            return NOT_FOUND
        if self.repository != self.world.name and "fork activity" in self.world.refused:
            return FORBIDDEN
        wanted = self.repository, self.query["ref"].removeprefix("refs/heads/")
        return self._page([push for push in reversed(self.world.pushes) if push[:2] == wanted], self._push)

    def _find(self, identifier):
        return next((comment for comment in self.world.all_comments if comment.id == int(identifier)), None)

    def _refusal(self, item):
        if item is None:
            return NOT_FOUND
        if ("pull-requests" if isinstance(item, Pull) else "issues") not in self.world.writable:
            return FORBIDDEN
        return INVALID if self.body and len(self.body["body"]) > 65536 else None

    def _page(self, items, build):
        size, page = min(100, int(self.query.get("per_page", 30))), int(self.query.get("page", 1))
        if page * size < len(items):
            self.headers["Link"] = f'<{self.api}{self.path}?{urlencode(self.query | {"page": page + 1})}>; rel="next"'
        return 200, [build(item) for item in items[(page - 1) * size : page * size]]

    def _user(self, login):
        if login is None:
            return None
        links = "avatar events followers following gists html organizations received_events repos starred subscriptions"
        kind = "Bot" if login.endswith("[bot]") else "User"
        fields = {"login": login, "id": 1, "node_id": "U_1", "gravatar_id": "", "type": kind, "site_admin": False}
        return (
            fields | {f"{name}_url": f"{self.api}/users/1" for name in links.split()} | {"url": f"{self.api}/users/1"}
        )

    def _comment(self, comment):
        issues = f"{self.api}/repos/{self.repository}/issues"
        return {
            "id": comment.id,
            "node_id": f"IC_{comment.id}",
            "url": f"{issues}/comments/{comment.id}",
            "html_url": f"{self.world.url}/{self.repository}/issues/{comment.number}#issuecomment-{comment.id}",
            "issue_url": f"{issues}/{comment.number}",
            "body": comment.body,
            "user": self._user(comment.author),
            "created_at": comment.created,
            "updated_at": comment.edited or comment.created,
        }

    def _status(self, status):
        return {name: value for name, value in status.items() if name != "sha"} | {
            "url": f"{self.api}/repos/{self.repository}/statuses/{status['sha']}",
            "node_id": f"SC_{status['id']}",
            "avatar_url": None,
            "updated_at": status["created_at"],
            "creator": self._user(self.world.viewer),
        }

    def _push(self, push):
        _, branch, commit, when = push
        fields = {"ref": f"refs/heads/{branch}", "before": "0" * 40, "after": commit, "timestamp": when}
        return fields | {"id": 1, "node_id": "PSH_1", "activity_type": "push", "actor": None}
