// The view of the Demo in widget.py, which also supplies all the text.
const REST_DELAY_MS = 250, RESPONSE_TIMEOUT_MS = 2000, MAX_REGULAR_CONTROLS = 5;
const MIN_FRAME_WIDTH = 100, MAX_FRAME_WIDTH = 4096; // pixels

function appendElement(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Returns the number in `text`, with either decimal mark, or NaN if `control` cannot take it.
function parseNumber(text, { limits: [low, high], isInteger }) {
  text = text.trim().replace("−", "-");
  const isAmbiguous = /^[1-9]\d{0,2},\d{3}$/.test(text) && text.replace(",", "") <= high; // 1,000
  const isDecimal = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text);
  const value = isDecimal && !isAmbiguous ? Number(text.replace(",", ".")) : NaN;
  return value >= low && value <= high && (!isInteger || Number.isInteger(value)) ? value : NaN;
}

// Pads `value` to the decimals of `format`, and never rounds it.
function formatNumber(value, format) {
  const text = value.toFixed(format.match(/\.(\d+)f/)?.[1] ?? 0);
  return Number(text) === value ? text : String(value);
}

// Each function appends the inputs of one control to `row`, and returns a setter of their value.
const CONTROL_BUILDERS = {
  Slider(row, control, onChange) {
    const { label: ariaLabel, low: min, high: max, step, logarithmic } = control;
    const field = appendElement(row, "input", { type: "text", inputMode: "decimal", ariaLabel });
    const range = appendElement(row, "input", { type: "range", min, max, step, ariaLabel });
    const error = appendElement(row, "small", { role: "alert", hidden: true, textContent: control.error });
    let currentValue;
    function setValue(value) {
      currentValue = value;
      field.value = formatNumber(value, control.format);
      field.style.width = `${Math.max(4, field.value.length) + 1}ch`;
      range.value = logarithmic ? Math.log10(value) : value; // only the thumb snaps to a step
      error.hidden = true;
    }
    function submitValue(value) {
      setValue(value);
      onChange(value);
    }
    range.oninput = () => submitValue(Number(logarithmic ? (10 ** range.value).toPrecision(3) : range.value));
    field.onfocus = () => field.select();
    // JupyterLab cancels Enter's default action. An `onkeydown` that returned false would cancel every key.
    field.addEventListener("keydown", (event) => event.key === "Enter" && field.onchange());
    field.onchange = () => {
      if (field.value === formatNumber(currentValue, control.format)) return;
      const value = parseNumber(field.value, control);
      if (!Number.isNaN(value)) return submitValue(value);
      setValue(currentValue);
      error.hidden = false;
    };
    row.closest(".labcore-live").addEventListener("pointerdown", () => (error.hidden = true));
    return (value) => value === currentValue || setValue(value); // keeps text that is being typed
  },
  Choice(row, control, onChange) {
    const select = appendElement(row, "select", { onchange: () => onChange(select.selectedIndex) });
    select.append(...control.options.map((text) => new Option(text)));
    return (value) => (select.selectedIndex = value);
  },
  Switch(row, _control, onChange) {
    const box = appendElement(row, "input", { type: "checkbox", onchange: () => onChange(box.checked) });
    return (value) => (box.checked = value);
  },
};

// Calls `onChange(isConnected)`. An editor that exposes no kernel has only the response timeout.
function observeKernel(kernel, onChange) {
  let hasLostState = false;
  function reportConnection() {
    hasLostState ||= kernel.isDisposed || /starting|dead/.test(kernel.status);
    onChange(!hasLostState && kernel.connectionStatus === "connected");
  }
  const signals = kernel?.statusChanged ? [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed] : [];
  for (const signal of signals) signal.connect(reportConnection);
  return () => signals.forEach((signal) => signal.disconnect(reportConnection));
}

function render({ model, el }) {
  const description = model.get("description");
  const container = appendElement(el, "div", { className: "labcore-live labcore-demo" });
  container.classList.toggle("labcore-compact", description.controls.length > MAX_REGULAR_CONTROLS);
  appendElement(container, "p", { textContent: description.question });
  const viewport = appendElement(container, "div", { className: "labcore-viewport" });
  const image = appendElement(viewport, "img", { alt: description.alt });
  const banner = appendElement(viewport, "div", { className: "labcore-status", role: "status" });
  const statusText = appendElement(banner, "b");
  appendElement(banner, "span", { textContent: description.remedy });
  const sidebar = appendElement(container, "fieldset", { className: "labcore-sidebar" });
  const controls = appendElement(sidebar, "div", { className: "labcore-controls" });
  const buttons = appendElement(sidebar, "div", { className: "labcore-buttons" });

  const queue = [];
  let activeRequest, restTimer, responseTimer, isVisible = false, isConnected = true;

  function setStatus(status) {
    container.dataset.status = isConnected ? status : "disconnected";
    statusText.textContent = description.statuses[container.dataset.status] ?? "";
    sidebar.disabled = !isConnected;
  }
  function sendNextRequest() {
    if (activeRequest || !queue.length || !isConnected) return;
    activeRequest = { ...queue.shift(), id: String(Math.random()) };
    responseTimer = setTimeout(setStatus, RESPONSE_TIMEOUT_MS, "waiting");
    model.send(activeRequest);
  }
  function enqueueRequest(request) {
    clearTimeout(restTimer);
    if (request.values && queue.at(-1)?.values) Object.assign(queue.at(-1).values, request.values);
    else queue.push(request);
    sendNextRequest();
  }
  function scheduleFullResolution() {
    clearTimeout(restTimer);
    restTimer = setTimeout(() => {
      const width = Math.min(Math.round(image.width * devicePixelRatio), MAX_FRAME_WIDTH);
      const isCurrent = !model.get("frame").isDraft && width === image.naturalWidth;
      if (isVisible && width >= MIN_FRAME_WIDTH && !isCurrent && !activeRequest) enqueueRequest({ width });
    }, REST_DELAY_MS);
  }

  const setters = description.controls.map(([name, control]) => {
    const row = appendElement(controls, "label", { className: `labcore-${control.type.toLowerCase()}` });
    row.dataset.name = name;
    appendElement(row, "span", { textContent: control.label });
    const onChange = (value) => enqueueRequest({ values: { [name]: value } });
    return [name, CONTROL_BUILDERS[control.type](row, control, onChange)];
  });
  for (const [action, textContent] of description.buttons) {
    appendElement(buttons, "button", { name: action, textContent, onclick: () => enqueueRequest({ action }) });
  }
  for (const input of sidebar.elements) input.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys

  function showFrame() {
    const frame = model.get("frame");
    image.src = frame.image;
    const isAnswer = frame.requestId === activeRequest?.id;
    if (activeRequest && !isAnswer) return;
    activeRequest = undefined;
    clearTimeout(responseTimer);
    setStatus(frame.hasFailed ? "failed" : "live");
    if (queue.length) return sendNextRequest();
    for (const [name, setValue] of setters) setValue(frame.values[name]);
    // Another view's full-resolution frame starts no request, or two views would alternate forever.
    if ((frame.isDraft || isAnswer) && !frame.hasFailed) scheduleFullResolution();
  }
  model.on("change:frame", showFrame);
  showFrame();

  const stopObservingKernel = observeKernel(model.widget_manager?.kernel, (isNowConnected) => {
    if (isNowConnected === isConnected) return;
    isConnected = isNowConnected;
    clearTimeout(responseTimer);
    setStatus("waiting");
    if (!isConnected) return;
    queue.unshift(activeRequest ?? { values: {} }); // its answer may have been lost
    activeRequest = undefined;
    sendNextRequest();
  });
  const observers = [
    new ResizeObserver(scheduleFullResolution),
    new IntersectionObserver((entries) => {
      isVisible = entries.at(-1).isIntersecting;
      scheduleFullResolution();
    }),
  ];
  for (const observer of observers) observer.observe(image);
  return () => {
    stopObservingKernel();
    clearTimeout(restTimer);
    for (const observer of observers) observer.disconnect();
  };
}

export default { render };
