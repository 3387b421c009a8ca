import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from serving import PASSWORD, Person

DAY_US = 86400 * 10**6


def sign_in(person, username, password=PASSWORD):
    return person.http.post("/auth/login", json={"username": username, "password": password})


def age(brain, change, *parameters):
    """Stands in for the passing of days."""
    with closing(sqlite3.connect(brain.up.data / "brain.db", timeout=30)) as database, database:
        assert database.execute(change, parameters).rowcount


def test_a_link_sets_a_password_once_and_the_cookie_lasts_until_signing_out(brain):
    ann, browser = brain.join("admin"), brain.stranger()
    address, _, code = ann.link.partition("#")
    assert address == "https://brain.example/auth/password"
    assert "script-src 'sha256-" in browser.http.get("/auth/password").headers["Content-Security-Policy"]
    assert Person(brain.url, code).http.get("/auth/me").status_code == 401

    def choose(password):
        return browser.http.post("/auth/password", json={"code": code, "password": password})

    assert "8 to" in choose("short").json()["reason"]
    assert "HttpOnly; SameSite=Lax" in choose(PASSWORD).headers["Set-Cookie"]
    assert choose("another password").status_code == 401
    [(hashed,)] = brain.sql("select hash from _passwords where principal = ?", ann.id)
    assert hashed.startswith("$argon2id$")

    assert browser.fire("desk.approve").json()["reply"] == {"username": ann.username}
    assert browser.http.post("/mcp", json={}).status_code == 401
    cookies = dict(browser.http.cookies)
    assert browser.http.post("/auth/logout").status_code == 204
    browser.http.cookies.update(cookies)
    assert browser.http.get("/auth/me").status_code == 401
    assert sign_in(brain.stranger(), ann.username.upper()).json()["principal_id"] == ann.id


def test_a_page_elsewhere_cannot_use_the_cookie(brain):
    browser = brain.browser_of(brain.join())
    forged = [
        {"Content-Type": "application/json", "Origin": "http://localhost:1"},
        {"Content-Type": "application/json", "Sec-Fetch-Site": "same-site"},
        {"Content-Type": "text/plain"},
        {"Content-Type": "application/x-www-form-urlencoded"},
        {},
    ]
    own = {"Content-Type": "application/json", "Origin": brain.url, "Sec-Fetch-Site": "same-origin"}
    statuses = [
        browser.http.post("/fire", content='{"alias": "desk.who-am-i"}', headers=headers).status_code
        for headers in (*forged, own)
    ]
    assert statuses == [403, 403, 400, 400, 400, 200]


def test_a_cookie_slides_and_ends_after_14_idle_days(brain):
    browser = brain.browser_of(ann := brain.join())
    pass_days = "update _tokens set expires_at = expires_at - ? where principal = ? and kind = 'cookie'"
    assert "Set-Cookie" not in browser.http.get("/auth/me").headers
    for _ in range(2):
        age(brain, pass_days, 13 * DAY_US, ann.id)
        assert "Max-Age=1209600" in browser.http.get("/auth/me").headers["Set-Cookie"]
    age(brain, pass_days, 14 * DAY_US, ann.id)
    assert browser.http.get("/auth/me").status_code == 401


def test_guessing_is_slowed_alike_for_members_and_for_unknown_names(brain):
    brain.browser_of(ann := brain.join())
    for name in (ann.username, "nobody"):
        with ThreadPoolExecutor(5) as pool:
            guesses = list(
                pool.map(lambda _, name=name: sign_in(brain.stranger(), name, "a guess"), range(5))
            )
        assert {guess.json()["reason"] for guess in guesses} == {"The username or the password is wrong."}
    age(brain, "update _sign_ins set tries = 20, at = ? where tries = 5", time.time_ns() // 1000)
    for name in (ann.username, "nobody"):
        slowed = sign_in(brain.stranger(), name)
        assert slowed.status_code == 429 and 1 <= int(slowed.headers["Retry-After"]) <= 60
    age(brain, "update _sign_ins set at = at - 61000000")
    assert sign_in(brain.stranger(), ann.username).status_code == 200


def test_a_new_password_signs_out_every_other_browser(brain):
    first, second = brain.browser_of(ann := brain.join()), brain.stranger()
    assert sign_in(second, ann.username).status_code == 200
    change = {"current_password": "not this one", "password": "cafe\u0301 au lait"}
    assert second.http.put("/auth/password", json=change).status_code == 401
    assert second.http.put("/auth/password", json=change | {"current_password": PASSWORD}).status_code == 200
    assert [each.http.get("/auth/me").status_code for each in (first, second, ann)] == [401, 200, 200]
    assert sign_in(first, ann.username, "caf\u00e9 au lait").status_code == 200


def test_of_racing_bootstraps_one_wins_and_every_later_one_is_a_conflict(brain):
    def bootstrap(**given):
        return brain.stranger().http.post("/auth/bootstrap", json={"password": PASSWORD} | given).status_code

    assert bootstrap(username="usurper") == 409
    code = brain.up.json("users", "link")[0]["link"].partition("#")[2]
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(lambda _: bootstrap(code=code), range(3))) == [200, 409, 409]


def test_a_token_without_the_scope_cannot_decide_or_get_the_scope(brain):
    admin = brain.join("admin", scopes=[])
    attempts = [
        admin.fire("desk.approve"),
        admin.fire("desk.command", {"verb": "resolve"}),
        admin.fire("desk.nod", emit=True),
        admin.http.post("/auth/tokens", json={"name": "more", "scopes": ["decide"]}),
        admin.http.post("/auth/users", json={"username": "friend", "role": "admin"}),
        admin.http.post(f"/auth/users/{admin.id}/link"),
    ]
    assert [(each.status_code, "scope decide" in each.text) for each in attempts] == [(403, True)] * 6
    assert admin.fire("desk.command", {"verb": "start"}).status_code == 200
    with admin.script() as script:
        assert "desk.approve" not in str(script.find_capabilities("approve an expense", limit=1)[0]["alias"])


def test_the_commands_manage_members_and_tokens_and_removal_ends_every_credential(brain):
    run = brain.up.run
    added = run("users", "add", "Zoë", "builder").stdout
    assert added.startswith("added Zoë as builder.")
    browser = brain.browser_of(Person(brain.url, link=added.split()[-1]))
    token = run("tokens", "create", "laptop", "--user", "zoë", "--expires-in", "90d").stdout.strip()
    zoe = Person(brain.url, token)
    assert run("users", "role", "zoë", "admin").stdout == "Zoë is now admin\n"
    assert (zoe.get("/auth/me")["role"], zoe.get("/auth/me")["scopes"]) == ("admin", [])
    listed = run("tokens").stdout
    assert "laptop" in listed and token not in listed
    assert "--yes" in run("users", "remove", "Zoë").stderr
    assert run("users", "remove", "Zoë", "--yes").returncode == 0
    assert [each.http.get("/auth/me").status_code for each in (zoe, browser)] == [401, 401]
    assert sign_in(browser, "Zoë").status_code == 401
