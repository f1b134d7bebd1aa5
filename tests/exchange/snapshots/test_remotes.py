"""The behaviour that is particular to rclone and PostgreSQL: secrets, failures, poolers and API roles."""

import socket
import sys

import pytest

from exchange.snapshots import servers
from exchange.snapshots.servers import PASSWORD
from secondbrain import InvalidError, RefusedError, RemoteError
from secondbrain.core.errors import UsageError
from support import cli, tree, write


@pytest.fixture(autouse=True)
def note(vault):
    write(vault, "A.md", "a")


def kept_in(home):
    return b"".join(tree(home, state=True).values())


@pytest.mark.slow
def test_a_transaction_pooler_carries_a_push_and_a_pull(brain, vault, dest, sql, postgres_port, monkeypatch):
    write(vault, "film.mov", bytes(30 * 2**20))  # psycopg would prepare a statement at its sixth use
    with servers.pooler(postgres_port) as port:
        monkeypatch.setenv("SECONDBRAIN_POSTGRES_DSN", servers.address(port, sql.database))
        brain.snapshot_push(backend="postgres")
        brain.snapshot_pull(dest=dest)
    assert tree(dest) == tree(vault)


@pytest.mark.slow
def test_api_roles_cannot_reach_the_table_though_all_new_ones_are_granted_to_them(brain, postgres, sql):
    from psycopg.errors import InsufficientPrivilege

    roles = ("anon", "authenticated", "service_role")
    for kind in ("SCHEMAS", "TABLES"):
        sql(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO PUBLIC, {', '.join(roles)}", user="owner")
    brain.snapshot_push(**postgres.place)
    assert sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
    for role in roles:
        assert sql("SELECT has_table_privilege(%s, 'secondbrain.chunks', 'SELECT, INSERT, DELETE')", role) == [(False,)]
        with pytest.raises(InsufficientPrivilege, match="schema secondbrain"):
            sql("SELECT * FROM secondbrain.chunks", user=role)


@pytest.mark.slow
def test_a_role_that_is_granted_the_table_sees_no_row_and_is_not_told_the_store_is_empty(
    brain, postgres, sql, postgres_port, monkeypatch
):
    brain.snapshot_push(**postgres.place)
    sql("GRANT USAGE ON SCHEMA secondbrain TO anon; GRANT SELECT ON secondbrain.chunks TO anon")
    assert sql("SELECT * FROM secondbrain.chunks", user="anon") == []
    monkeypatch.setenv("SUPABASE_DB_URL", servers.address(postgres_port, sql.database, "anon"))
    with pytest.raises(RemoteError, match="Connect as the role that made the first push"):
        brain.snapshot_list()


def test_listing_makes_nothing_and_a_push_keeps_only_the_name_of_the_variable(brain, postgres, sql, home):
    assert brain.snapshot_list(**postgres.place).results == []
    assert sql("SELECT to_regnamespace('secondbrain')") == [(None,)]
    assert brain.snapshot_push(**postgres.place).place == "the database in $SUPABASE_DB_URL"
    assert b"SUPABASE_DB_URL" in kept_in(home)
    assert PASSWORD.encode() not in kept_in(home)


@pytest.mark.slow
def test_a_lost_chunk_is_damage(brain, vault, postgres, sql):
    write(vault, "film.mov", bytes(9 * 2**20))
    brain.snapshot_push(**postgres.place)
    sql("UPDATE secondbrain.chunks SET number = 7 WHERE number = 1")
    with pytest.raises(InvalidError, match="cut short"):
        brain.snapshot_verify()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("postgresql://owner:s3cret@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://owner:s3cret@127.0.0.1:{closed}/postgres", "Could not use"),
        ("host=127.0.0.1 port=s3cret", "Could not use"),
        ("postgresql://owner:s3cret%zz@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("s3cret", "does not hold a connection string"),
        (" ", "is not set"),
    ],
)
def test_a_connection_string_that_fails_is_never_repeated(brain, postgres_port, monkeypatch, text, cause):
    with socket.socket() as closed:  # bound but not listening, so that no other server can take the port
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DB", text.format(port=postgres_port, closed=closed.getsockname()[1]))
        with pytest.raises((RemoteError, InvalidError), match=cause) as caught:
            brain.snapshot_push(dsn_env="DB")
    assert "s3cret" not in str(caught.value)
    assert caught.value.__cause__ is None


def test_a_connection_string_given_in_place_of_a_name_is_not_repeated(vault):
    done = cli("--bundle", vault, "snapshot", "push", "--dsn-env", "postgresql://owner:s3cret@127.0.0.1/db")
    assert (done.returncode, "s3cret" in done.stdout + done.stderr) == (1, False)


def test_what_is_not_installed_is_named(brain, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RefusedError, match=r"pip install .psycopg\[binary\]"):
        brain.snapshot_push(backend="postgres")
    with pytest.raises(RefusedError, match=r"rclone\.org/install"):
        brain.snapshot_push(remote="cloud:brain")


@pytest.mark.slow
def test_a_remote_that_refuses_or_is_unknown_is_an_error_and_not_an_empty_store(brain, rclone, monkeypatch):
    monkeypatch.setenv("RCLONE_CONFIG_CLOUD_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(RemoteError, match="403"):
        brain.snapshot_list(**rclone.place)
    with pytest.raises(RemoteError, match=r"didn't find section.*rclone config"):
        brain.snapshot_push(remote="typo:brain")


@pytest.mark.slow
def test_rclone_s_variables_cannot_make_a_push_pretend(brain, rclone, monkeypatch):
    for name in ("DRY_RUN", "PROGRESS", "INTERACTIVE"):
        monkeypatch.setenv(f"RCLONE_{name}", "true")
    assert brain.snapshot_push(**rclone.place).id == brain.snapshot_verify().id
    [archive] = [name for name in rclone.blobs() if name.startswith("archives/")]
    rclone.write(archive, b"cut")
    monkeypatch.setenv("RCLONE_IGNORE_EXISTING", "true")
    with pytest.raises(RemoteError, match="does not list it whole"):
        brain.snapshot_push()


def test_an_rclone_connection_string_works_but_is_neither_shown_nor_kept(brain, rclone, s3_settings, home):
    remote = ":s3," + ",".join(f'{key}="{value}"' for key, value in s3_settings.items()) + f":{servers.new_name()}"
    pushed = brain.snapshot_push(remote=remote)
    assert (pushed.place, "not remembered" in pushed.warnings[0]) == (":s3,...", True)
    assert PASSWORD.encode() not in kept_in(home)
    with pytest.raises(UsageError):
        brain.snapshot_push()
    with pytest.raises(RemoteError) as caught:
        brain.snapshot_list(remote=remote.replace(":s3,", "typo,"))
    assert PASSWORD not in str(caught.value)
