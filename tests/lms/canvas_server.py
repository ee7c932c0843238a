"""A stand-in for Canvas on loopback, written from its API documentation and its source.

It has two hosts, as a real one has: the API, and a store that holds the files. Each comment names
the part of instructure/canvas-lms that the behaviour comes from.
"""

import itertools
import logging
import math
import threading
from datetime import datetime, timedelta, timezone
from urllib.parse import urlencode

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import make_server

TOKEN = "7~synthetic-token"
DUE = datetime(2030, 1, 31, 23, 59, 59, tzinfo=timezone.utc)
NOW = DUE + timedelta(days=2)
TEACHER, TEST_STUDENT = 1, 9999
_ASSIGNMENT = "/api/v1/courses/12/assignments/345"


class CanvasServer:
    def __init__(self):
        self.assignment = {"name": "Toy", "grading_type": "points", "points_possible": 20.0}
        self.users, self.submissions, self.groups, self.files = {}, {}, {}, {}
        self.token = TOKEN
        self.late_deduction = 0.0  # the course's own late policy: a share of the maximum each day
        self.upload_status = 302
        self.page_links = None  # where Link headers point, if not here
        self.before = self.after = lambda: None  # a test's faults: either may return a reply
        self.requests, self.store_requests = [], []  # method, path and Authorization header
        self._ids = itertools.count(5000)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._servers = [make_server("127.0.0.1", 0, app) for app in (self._api(), self._store())]
        self.origin, self.store = (f"http://127.0.0.1:{each.port}" for each in self._servers)
        self.address = f"{self.origin}/courses/12/assignments/345"
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()

    def close(self):
        for server in self._servers:
            server.shutdown()

    def enrol(self, *users):
        for user in users:
            self.users[user] = {"id": user, "name": f"Student {user}"}
            self.submissions[user] = {
                **dict.fromkeys(("attempt", "submitted_at", "entered_score", "grader_id")),
                **dict.fromkeys(("excused", "late_policy_status", "seconds_late_override")),
                "user_id": user,
                "cached_due_date": DUE,
                "group": {"id": None, "name": None},
                "submission_comments": [],
            }

    def hand_in(self, user, code, hours_late=-1, name="toy.py"):
        """Assignment#submit_homework: the whole group gets the attempt, and statuses are reset."""
        attachment = self._attach(name, code.encode())
        for member in self._team(user):
            self.submissions[member] |= {
                "attempt": (self.submissions[member]["attempt"] or 0) + 1,
                "submitted_at": DUE + timedelta(hours=hours_late),
                "attachments": [attachment],
                "group": self._group(user),
                "late_policy_status": None,
                "seconds_late_override": None,
            }
        return attachment

    def grade(self, user, score):
        """Assignment#grade_student: it reaches all of today's group but the excused."""
        for member in self._graded_with(user):
            if member == user or not self.submissions[member]["excused"]:
                self.submissions[member] |= {
                    "entered_score": score,
                    "grader_id": TEACHER,
                    "excused": False,
                    "group": self._group(user),
                }

    def score(self, user):
        return self._json(user)["score"]

    def pages(self, user):
        comments = self.submissions[user]["submission_comments"]
        return [self.files[each["attachments"][0]["id"]][1].decode() for each in comments]

    def writes(self):
        return [(method, path) for method, path, _ in self.requests if method != "GET"]

    def _group(self, user):
        group = next((group for group, users in self.groups.items() if user in users), None)
        return {"id": group, "name": group and f"Team {group}"}

    def _team(self, user):
        return self.groups.get(self._group(user)["id"], [user])

    def _graded_with(self, user):
        individually = self.assignment.get("grade_group_students_individually")
        return [user] if individually else self._team(user)

    def _attach(self, name, data):
        file = next(self._ids)
        url = f"{self.origin}/files/{file}/download?download_frd=1"
        attachment = {"id": file, "display_name": name, "size": len(data), "url": url}
        self.files[file] = attachment, data
        return attachment

    def _json(self, user):
        """Submission::Tardiness and LatePolicy#points_deducted."""
        row = dict(self.submissions[user])
        status, entered, time = row["late_policy_status"], row["entered_score"], row["submitted_at"]
        seconds = max(0, ((time or NOW) - row["cached_due_date"]).total_seconds())
        if status == "late":
            seconds = row["seconds_late_override"] or 0
        late = not row["excused"] and (status == "late" if status else bool(time and seconds))
        each_day = self.late_deduction * (self.assignment["points_possible"] or 0)
        deducted = min(entered or 0, each_day * math.ceil(seconds / 86400)) if late else None
        score = None if entered is None else entered - (deducted or 0)
        for field in ("submitted_at", "cached_due_date"):
            row[field] = row[field] and f"{row[field]:%Y-%m-%dT%H:%M:%SZ}"
        for field in {"group", "submission_comments"} - {*request_includes()}:
            del row[field]
        return row | {
            "late": late,
            "seconds_late": seconds,
            "points_deducted": deducted,
            "score": score,
        }

    def _page(self, items, show=lambda item: item):
        """doc/api/pagination.md: opaque links, and a limit on the size of a page."""
        size = min(int(request.args.get("per_page", 10)), 50)
        start = int(request.args.get("page", "bookmark:0").partition(":")[2])
        reply = jsonify([show(item) for item in items[start : start + size]])
        if start + size < len(items):
            query = request.args.to_dict(flat=False) | {"page": f"bookmark:{start + size}"}
            link = f"{self.page_links or self.origin}{request.path}?{urlencode(query, doseq=True)}"
            reply.headers["link"] = f'<{link}>; rel="next"'
        return reply

    def _api(self):
        app = Flask("canvas")

        @app.before_request
        def authenticate():
            given = request.headers.get("Authorization")
            self.requests.append((request.method, request.path, given))
            if given != f"Bearer {self.token}":  # doc/api/oauth.md
                errors = {"errors": [{"message": "Invalid access token."}]}
                return errors, 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return self.before()

        @app.after_request
        def spoil(reply):
            return app.make_response(self.after() or reply)

        @app.get(_ASSIGNMENT)
        def assignment():
            return self.assignment | {"group_category_id": 3 if self.groups else None}

        @app.get("/api/v1/courses/12/users")
        def users():
            assert request.args.getlist("enrollment_type[]") == ["student"]
            return self._page([user for id_, user in self.users.items() if id_ != TEST_STUDENT])

        @app.get("/api/v1/courses/12/groups")
        def groups():
            ours = [{"id": group, "group_category_id": 3} for group in self.groups]
            return self._page([*ours, {"id": 99, "group_category_id": 4}])

        @app.get("/api/v1/groups/<int:group>/users")
        def members(group):
            return self._page([self.users[user] for user in self.groups.get(group, self.users)])

        @app.get(f"{_ASSIGNMENT}/submissions")
        def submissions():
            return self._page(sorted(self.submissions), self._json)

        @app.get(f"{_ASSIGNMENT}/submissions/<int:user>")
        def submission(user):
            return self._json(user)

        @app.put(f"{_ASSIGNMENT}/submissions/<int:user>")
        def update(user):
            """SubmissionsApiController#update."""
            form = request.form
            if grade := form.get("submission[posted_grade]"):
                self.grade(user, float(grade))
            if status := form.get("submission[late_policy_status]"):
                seconds = form.get("submission[seconds_late_override]", type=int)
                for member in self._graded_with(user):
                    self.submissions[member]["late_policy_status"] = status
                    self.submissions[member]["seconds_late_override"] = seconds
            if files := form.getlist("comment[file_ids][]", type=int):
                attachments = [self.files[file][0] for file in files]
                comment = {"id": next(self._ids), "author_id": TEACHER, "attachments": attachments}
                self.submissions[user]["submission_comments"].append(comment)
            return self._json(user)

        @app.post(f"{_ASSIGNMENT}/submissions/<int:user>/comments/files")
        def start_upload(user):
            """doc/api/file_uploads.md, step 1."""
            fields = {"signature": "opaque", "filename": request.form["name"]}
            return {"upload_url": f"{self.store}/upload", "upload_params": fields}

        @app.get("/api/v1/files/<int:file>/create_success")
        def finish_upload(file):
            return self.files[file][0]

        @app.get("/files/<int:file>/download")
        def download(file):
            return redirect(f"{self.store}/{file}") if file in self.files else abort(404)

        return app

    def _store(self):
        app = Flask("store")

        @app.before_request
        def record():
            given = request.headers.get("Authorization")
            self.store_requests.append((request.method, request.path, given))

        @app.get("/<int:file>")
        def download(file):
            return self.files[file][1]

        @app.post("/upload")
        def upload():
            """doc/api/file_uploads.md, steps 2 and 3."""
            body = request.get_data()
            assert request.form["signature"] == "opaque"
            assert body.rindex(b'; name="') == body.index(b'; name="file"')
            file = self._attach(request.form["filename"], request.files["file"].read())["id"]
            location = f"{self.origin}/api/v1/files/{file}/create_success?uuid=opaque"
            return "", self.upload_status, {"Location": location}

        return app


def request_includes():
    return request.args.getlist("include[]") if request else ()
