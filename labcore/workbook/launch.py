"""Opening JupyterLab on a workspace."""

import json
import os
import secrets
import sysconfig
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy from jupyter_server.extension.application import NoStart
lazy from jupyterlab.labapp import LabApp

from labcore.files import write_atomically
from labcore.locale import SOURCE_LANGUAGE, format_text, get_language
from labcore.workbook.locations import WORKSPACE_STATE
from labcore.workbook.workspace import FIRST_LESSON
lazy from labcore.demos.connection import TRANSPORT_ENCRYPTION

ANNOUNCEMENTS_PLUGIN = "@jupyterlab/apputils-extension:announcements"
TRANSLATION_PLUGIN = "@jupyterlab/translation-extension:plugin"
# The command line takes precedence over every configuration file of the user's.
SERVER_OPTIONS = frozendict(
    {
        "LabApp.default_url": f"/lab/tree/{FIRST_LESSON}",
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.custom_css": True,
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.sock": "",
        "ServerApp.allow_origin": "",
        "ServerApp.allow_origin_pat": "",
        "ServerApp.allow_remote_access": False,
        "ServerApp.disable_check_xsrf": False,
        "ServerApp.identity_provider_class": "jupyter_server.auth.PasswordIdentityProvider",
        "ServerApp.login_handler_class": "jupyter_server.auth.login.LoginHandler",
        "ServerApp.use_redirect_file": True,  # or the token would be in the process list
        "ServerApp.allow_root": True,  # in a container there is often no other user
        "ServerApp.contents_manager_class": "labcore.workbook.contents_manager.PairContentsManager",
        "ServerApp.kernel_websocket_connection_class": "labcore.demos.connection.NoDelayConnection",
        "ServerApp.log_level": "WARN",
    }
)


def _format_tab_style() -> str:
    """Return CSS that labels a tab by its directory: a lesson and its exercise share a name."""
    labels = {"notebooks": format_text("Lesson"), "exercises": format_text("Exercise")}
    return "\n".join(
        f'.lm-TabBar-tab[title*=" {directory}/"][title*=".ipynb"] .lm-TabBar-tabLabel::before '
        f'{{ content: "{label} "; font-weight: bold; }}'
        for directory, label in labels.items()
    )


def _select_language_pack(config_directory: Path) -> None:
    """Make the current language JupyterLab's default, if its language pack is installed."""
    locales = sorted(entry_points(group="jupyterlab.languagepack").names)
    matches = (locale for locale in locales if locale.partition("_")[0] == get_language())
    overrides = {TRANSLATION_PLUGIN: {"locale": next(matches, SOURCE_LANGUAGE)}}
    path = config_directory / "labconfig/default_setting_overrides.json"
    write_atomically(path, json.dumps(overrides).encode())
    directories = str(config_directory), os.environ.get("JUPYTER_CONFIG_PATH")
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, directories))


def _disable_announcements(_handler: object, page_config: dict[str, Any]) -> dict[str, Any]:
    """Disable the plugin, which offers news even when `news_url` is None."""
    disabled = [*page_config.get("disabledExtensions", ()), ANNOUNCEMENTS_PLUGIN]
    return page_config | {"disabledExtensions": disabled}


def open_jupyterlab(directory: Path) -> int:
    """Serve `directory` on loopback, with a token, until Ctrl-C. The first lesson opens."""
    # So that `labcore check` is found in JupyterLab's terminal, with no environment activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.chdir(directory)
    token = secrets.token_hex(24)
    state_directory = Path.cwd() / WORKSPACE_STATE
    write_atomically(state_directory / ".gitignore", b"*\n")
    # In the workspace: a snap's browser cannot read Jupyter's runtime directory, nor /tmp.
    with TemporaryDirectory(prefix="server-", dir=state_directory) as private_directory:
        Path(private_directory, "custom.css").write_text(_format_tab_style())
        _select_language_pack(Path(private_directory))
        options: dict[str, object] = {
            **SERVER_OPTIONS,
            "ServerApp.root_dir": Path.cwd(),
            "ServerApp.tornado_settings": {"static_custom_path": [private_directory]},
            # The subclass's section takes precedence over the base class's.
            "PasswordIdentityProvider.token": token,
            "KernelManager.transport_encryption": TRANSPORT_ENCRYPTION,
        }
        if os.name != "nt":
            # Without a tty Jupyter would start a login shell, whose profile resets PATH.
            shell_command = [os.environ.get("SHELL") or "/bin/sh"]
            options["ServerApp.terminado_settings"] = {"shell_command": shell_command}
        server = LabApp.initialize_server([f"--{key}={value}" for key, value in options.items()])
        server.browser_open_file = str(Path(private_directory, "open.html"))
        server.web_app.settings["page_config_hook"] = _disable_announcements
        address = f"{server.connection_url}lab/tree/{FIRST_LESSON}?token={token}"
        print(
            format_text("If no browser shows the lesson, open {address}", address=address),
            flush=True,
        )
        with suppress(NoStart):
            server.start()
    return 0
