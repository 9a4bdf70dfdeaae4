// Draws the scene that rotating.py prepares. A view is [elevation, azimuth, roll] in degrees.
const WIDTH = 912, HEIGHT = 560, RADIANS_PER_DEGREE = Math.PI / 180;
const SCALE = 0.44 * HEIGHT; // equal for all axes and views

const computeDot = (u, v) => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];

// Returns the function that maps a 3-D point to canvas [x, y, depth]; depth grows towards the viewer.
function createProjection(view) {
  const [e, a, roll] = view.map((angle) => angle * RADIANS_PER_DEGREE);
  const right = [-Math.sin(a), Math.cos(a), 0];
  const up = [-Math.sin(e) * Math.cos(a), -Math.sin(e) * Math.sin(a), Math.cos(e)];
  const normal = [Math.cos(e) * Math.cos(a), Math.cos(e) * Math.sin(a), Math.sin(e)];
  const [cos, sin] = [SCALE * Math.cos(roll), SCALE * Math.sin(roll)];
  return (point) => {
    const [x, y] = [computeDot(point, right), computeDot(point, up)];
    return [WIDTH / 2 + cos * x + sin * y, HEIGHT / 2 + sin * x - cos * y, computeDot(point, normal)];
  };
}

const STAR = Array.from({ length: 10 }, (_, i) =>
  [Math.sin((i * Math.PI) / 5), -Math.cos((i * Math.PI) / 5)].map((t) => t * (i % 2 ? 0.75 : 1.8)),
);
const SQUARE = [[1, 1], [-1, 1], [-1, -1], [1, -1]];

function tracePolygon(context, corners) {
  context.beginPath();
  for (const [x, y] of corners) context.lineTo(x, y);
  context.closePath();
}

function drawScene(canvas, scene, view) {
  const pixelRatio = (devicePixelRatio * (canvas.clientWidth || WIDTH)) / WIDTH;
  [canvas.width, canvas.height] = [WIDTH, HEIGHT].map((size) => Math.round(size * pixelRatio));
  const context = canvas.getContext("2d"), project = createProjection(view);
  context.scale(pixelRatio, pixelRatio);
  Object.assign(context, { lineWidth: 2, font: "20px sans-serif", textAlign: "center" });

  for (const { corners, colour } of scene.planes) {
    tracePolygon(context, corners.map(project));
    Object.assign(context, { fillStyle: `${colour}29`, strokeStyle: colour });
    context.fill();
    context.stroke();
  }
  const projectAxis = (axis, length) => project([0, 1, 2].map((i) => (i === axis) * length));
  context.strokeStyle = "#777777";
  for (const axis of [0, 1, 2]) {
    tracePolygon(context, [projectAxis(axis, 0), projectAxis(axis, 0.9)]);
    context.stroke();
  }
  const points = scene.clouds.flatMap((rows, cloud) => rows.map((row) => [...project(row), cloud]));
  const size = Math.max(2, Math.min(4.5, 4.5 * (300 / points.length) ** 0.25));
  for (const [x, y, depth, cloud] of points.sort((p, q) => p[2] - q[2])) {
    tracePolygon(context, [STAR, SQUARE][cloud].map(([dx, dy]) => [x + size * dx, y + size * dy]));
    // Distant points are more transparent, as a depth cue.
    Object.assign(context, { fillStyle: scene.colours[cloud], globalAlpha: 0.72 + 0.28 * depth });
    context.fill();
  }
  Object.assign(context, { fillStyle: "#222222", globalAlpha: 1, textBaseline: "middle" });
  scene.names.forEach((name, axis) => context.fillText(name, ...projectAxis(axis, 1).slice(0, 2)));
}

function appendElement(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function render({ model, el }) {
  const scene = model.get("scene");
  const container = appendElement(el, "div", { className: "labcore-live labcore-clouds" });
  appendElement(container, "p", { textContent: scene.question });
  const viewport = appendElement(container, "div", { className: "labcore-viewport" });
  const canvas = appendElement(viewport, "canvas", { tabIndex: 0, role: "img", ariaLabel: scene.alt });
  const sidebar = appendElement(container, "div", { className: "labcore-sidebar" });
  const legend = appendElement(sidebar, "div", { className: "labcore-legend" });
  const buttons = appendElement(sidebar, "div", { className: "labcore-buttons" });
  let view = scene.view, frameRequest;

  function setView(nextView) {
    view = nextView;
    cancelAnimationFrame(frameRequest);
    frameRequest = requestAnimationFrame(() => drawScene(canvas, scene, view));
  }
  function rotateView(right, down) {
    const [cos, sin] = [Math.cos(view[2] * RADIANS_PER_DEGREE), Math.sin(view[2] * RADIANS_PER_DEGREE)];
    setView([view[0] + cos * down - sin * right, view[1] - cos * right - sin * down, view[2]]);
  }
  function animateView(target) {
    const startView = view, startTime = performance.now();
    const wrapAngle = (angle) => angle - 360 * Math.round(angle / 360);
    cancelAnimationFrame(frameRequest);
    (function renderStep() {
      const progress = Math.min((performance.now() - startTime) / 900, 1);
      const eased = (1 - Math.cos(Math.PI * progress)) / 2;
      view = startView.map((angle, i) => angle + eased * wrapAngle(target[i] - angle));
      drawScene(canvas, scene, view);
      if (progress < 1) frameRequest = requestAnimationFrame(renderStep);
    })();
  }

  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) rotateView(event.movementX / 2, event.movementY / 2);
  };
  canvas.onkeydown = (event) => {
    const keyRotations = { ArrowLeft: [-5, 0], ArrowRight: [5, 0], ArrowUp: [0, -5], ArrowDown: [0, 5] };
    if (!keyRotations[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    rotateView(...keyRotations[event.key]);
  };
  canvas.dataset.lmSuppressShortcuts = "true"; // or JupyterLab handles the arrow keys

  ["★ X", "■ Y"].forEach((textContent, cloud) =>
    appendElement(legend, "b", { textContent, style: `color: ${scene.colours[cloud]}` }),
  );
  for (const { buttonLabel, colour, view } of scene.planes) {
    const style = `background: ${colour}29; border-color: ${colour}`;
    appendElement(buttons, "button", { textContent: buttonLabel, style, onclick: () => animateView(view) });
  }
  appendElement(buttons, "button", { textContent: scene.resetLabel, onclick: () => animateView(scene.view) });
  if (scene.note) appendElement(legend, "span", { textContent: scene.note });

  const resizeObserver = new ResizeObserver(() => drawScene(canvas, scene, view));
  resizeObserver.observe(canvas);
  return () => resizeObserver.disconnect();
}

export default { render };
