"""JupyterLab's access to a workspace. jupytext's own manager compares a pair's halves by date."""

import hashlib
from pathlib import Path
from typing import Any

import nbformat
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupytext.async_contentsmanager import build_async_jupytext_contents_manager_class
from tornado.web import HTTPError

from labcore.workbook.backups import create_backup
from labcore.workbook.digests import compute_file_digest
from labcore.workbook.notebook_io import read_notebook
from labcore.workbook.pair_selection import compute_content_digest
from labcore.workbook.pair_sync import get_halves, is_paired, save_pair, sync_pair

type Model = dict[str, Any]

_JupytextManager: Any = build_async_jupytext_contents_manager_class(AsyncLargeFileManager)


def _read_content_digest(path: Path) -> str | None:
    try:
        return compute_content_digest(read_notebook(path))
    except ValueError:
        return None


class PairContentsManager(_JupytextManager):
    """Opens the half of a pair that has changed, and backs up what a save would destroy."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._served_files: dict[Path, set[str]] = {}  # digests of what the browser has seen

    def _record_served_files(self, pair: Path) -> None:
        self._served_files[pair] = set(map(compute_file_digest, get_halves(pair)))

    def _find_pair(self, path: str) -> Path | None:
        """Return the `.ipynb` path of the pair at the API path `path`, or None if there is none."""
        file = Path(self._get_os_path(path.strip("/")))
        return file.with_suffix(".ipynb") if is_paired(file) else None

    async def get(
        self,
        path: str,
        content: bool = True,
        type: str | None = None,
        format: str | None = None,
        require_hash: bool = False,
        **options: Any,
    ) -> Model:
        """Return the model of `path`. A pair's date and hash cover both halves."""
        # A directory listing asks for neither content nor hash, and need not read every file.
        is_document = (content or require_hash) and type in (None, "notebook")
        if not is_document or (pair := self._find_pair(path)) is None:
            return await super().get(path, content, type, format, require_hash, **options)
        model = await self._get_pair_model(path, pair)  # first, since it checks access
        self.update_paired_notebooks(path.strip("/"), "ipynb,py:percent")  # a rename moves both
        if content:
            try:
                notebook = sync_pair(pair)
            except ValueError as error:
                raise HTTPError(400, "%s", str(error)) from error
            self._record_served_files(pair)
            self.mark_trusted_cells(notebook, path)
            model = await self._get_pair_model(path, pair) | {"content": notebook, "format": "json"}
        return model

    async def _get_pair_model(self, path: str, pair: Path) -> Model:
        model = await AsyncLargeFileManager.get(self, path, content=False, type="file")
        content = b"".join(half.read_bytes() for half in get_halves(pair))
        digest = hashlib.sha256(content).hexdigest()
        pair_fields = {"hash": digest, "hash_algorithm": "sha256"}
        return model | {"type": "notebook", "mimetype": None} | pair_fields

    async def save(self, model: Model, path: str = "") -> Model:
        """Save `model`. A half that has changed since the browser loaded it is backed up."""
        if model.get("type") != "notebook" or (pair := self._find_pair(path)) is None:
            return await super().save(model, path)
        self.run_pre_save_hooks(model=model, path=path)
        notebook = nbformat.from_dict(model["content"])
        new_digest = compute_content_digest(notebook)
        for half in get_halves(pair):
            is_served = compute_file_digest(half) in self._served_files.get(pair, ())
            if not is_served and _read_content_digest(half) != new_digest:
                create_backup(half)
        with self.perm_to_403(str(pair)):
            save_pair(notebook, pair)
        self._record_served_files(pair)
        self.check_and_sign(notebook, path)  # last, since the signature covers the stamp
        saved_model = await self._get_pair_model(path, pair)
        self.run_post_save_hooks(model=saved_model, os_path=str(pair))
        return saved_model
