// Shows the stored frame that a plot's controls select. Nothing is computed here.

// Pages that are bound into one document each call this.
function drawPlots() {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", drawPlots);
  else document.querySelectorAll(".plot:not(.drawn)").forEach(drawPlot);
}

function drawPlot(plot) {
  plot.classList.add("drawn");
  const all = (selector) => [...plot.querySelectorAll(selector)];
  const stored = JSON.parse(plot.querySelector("script").textContent);
  const controls = all(".plot-controls :is(input, select)");
  const switches = all(".plot-legend input");
  const panels = all(".plot-panel");

  // Always a fresh copy, since plotly writes into what it is given.
  function unpack(value) {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(unpack);
    if ("@" in value) return unpack(stored.parts[value["@"]]);
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, unpack(part)]));
  }

  function selectedFrame() {
    const index = controls.reduce(
      (before, control) =>
        control.type === "range"
          ? before * (Number(control.max) + 1) + control.valueAsNumber
          : before * control.length + control.selectedIndex,
      0,
    );
    return unpack(stored.frames[index]);
  }

  function drawPanel(panel, traces, layout) {
    const { clientWidth: width, clientHeight: height } = panel;
    if (!width) return;
    const off = switches.filter((box) => !box.checked).map((box) => box.value);
    Plotly.react(
      panel,
      traces.filter((trace) => !off.includes(trace.name)),
      { ...layout, template: unpack(stored.template), width, height },
      { displayModeBar: false },
    );
    // Printing allows no time to draw again, so the style sheet scales what is there.
    for (const layer of panel.querySelectorAll(".main-svg")) {
      layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function draw() {
    const [contents] = selectedFrame();
    const names = contents.flatMap(([traces]) => traces.map((trace) => trace.name));
    for (const box of switches) box.parentElement.hidden = !names.includes(box.value);
    panels.forEach((panel, index) => drawPanel(panel, ...contents[index]));
  }

  function update() {
    const [, readings, remark] = selectedFrame();
    const entries = readings.map(([name, value]) =>
      element("div", element("dt", name), element("dd", value)),
    );
    plot.querySelector(".plot-readout dl").replaceChildren(...entries);
    plot.querySelector(".plot-readout p").textContent = remark;
    for (const slider of all(".plot-slider")) {
      const range = slider.querySelector("input");
      const text = JSON.parse(slider.dataset.options)[range.value];
      slider.querySelector("b").textContent = text;
      range.setAttribute("aria-valuetext", text);
    }
    draw();
  }

  for (const button of all(".plot-slider button")) {
    button.addEventListener("click", () => {
      button.parentElement.querySelector("input").stepUp(Number(button.value));
      update();
    });
  }
  plot.addEventListener("input", update);
  update();

  let drawnWidth = panels[0].clientWidth;
  new ResizeObserver(() => {
    if (panels[0].clientWidth === drawnWidth) return;
    drawnWidth = panels[0].clientWidth;
    requestAnimationFrame(draw);
  }).observe(panels[0]);
}
