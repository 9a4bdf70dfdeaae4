{
  const RETRY_INTERVAL_MS = 1000;
  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const slides = document.getElementById("rendered_cells");
  document.title = slides.querySelector("h1")?.firstChild.textContent ?? document.title;
  history.replaceState(null, "", "/"); // keeps the token off the projector; a cookie has replaced it

  // Voilà's bundle is older than the widget managers declare, which logs dozens of harmless warnings.
  const logWarning = console.warn, VERSION_WARNING = /^(Unsatisfied|No satisfying) version .*@jupyterlab\//;
  console.warn = (...parts) => VERSION_WARNING.test(parts[0]) || logWarning(...parts);

  // The server shuts the kernel down when this socket closes, and closes it when the kernel dies.
  let isUnloading = false;
  addEventListener("beforeunload", (event) => {
    isUnloading = true;
    event.stopImmediatePropagation(); // suppresses Voilà's own shutdown request
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  const socket = new WebSocket(`ws://${location.host}/labcore/tab/${config.kernelId}`);
  addEventListener("pagehide", () => socket.close());
  socket.onclose = async () => {
    if (isUnloading) return;
    const banner = { id: "reconnecting", role: "alert", textContent: config.reconnectingText };
    document.body.append(Object.assign(document.createElement("div"), banner));
    slides.inert = true;
    while (!(await fetch("/labcore/status").catch(() => null))?.ok) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_INTERVAL_MS));
    }
    location.reload();
  };

  let slideIndex = Number(sessionStorage.slideIndex ?? 0), slideHeight = 0;
  // Moves the focus into the visible demo, so that the arrow keys never change another.
  function focusSlide() {
    const demo = slides.querySelectorAll(".jp-CodeCell:not(.jp-mod-noOutputs)")[slideIndex - 1];
    if (demo?.contains(document.activeElement)) return;
    if (document.activeElement.closest(".labcore-live")) document.activeElement.blur();
    demo?.querySelector("[type=range], canvas")?.focus({ preventScroll: true });
  }
  function selectSlide(index) {
    sessionStorage.slideIndex = slideIndex = index;
    focusSlide();
  }
  new MutationObserver(focusSlide).observe(slides, { childList: true, subtree: true });
  new ResizeObserver(() => {
    slideHeight = slides.clientHeight;
    slides.scrollTo(0, slideIndex * slideHeight);
  }).observe(slides);
  slides.addEventListener("scroll", () => {
    // A resize also scrolls, before the observer above has run.
    if (slides.clientHeight === slideHeight) selectSlide(Math.round(slides.scrollTop / slideHeight));
  });
  // A presenter's clicker sends these keys, which must change the slide even while a slider has focus.
  addEventListener("keydown", (event) => {
    const slideOffset = { PageDown: 1, PageUp: -1 }[event.key];
    if (!slideOffset || !slideHeight) return;
    event.preventDefault();
    event.stopPropagation();
    slides.scrollBy(0, slideOffset * slideHeight);
    selectSlide(Math.round(slides.scrollTop / slideHeight));
  }, { capture: true });
}
