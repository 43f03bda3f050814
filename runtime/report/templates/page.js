// A page may have hundreds of charts, so all but the first few wait until they are near the screen.
const DRAWN_AT_ONCE = 12;

function font(chart) {
  const style = getComputedStyle(chart);
  return { color: style.color, family: style.fontFamily };
}

function draw(chart) {
  if (!window.Plotly) {
    chart.style.height = "auto";
    chart.textContent = "This plot needs specc's plotly.min.js, beside index.html.";
    return;
  }
  const { data, layout } = JSON.parse(chart.querySelector("script").textContent);
  Plotly.newPlot(chart, data, { ...layout, font: font(chart) }, { responsive: true, displayModeBar: false });
}

const nearScreen = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearScreen.unobserve(target);
    draw(target);
  }
}, { rootMargin: "600px" });

document.querySelectorAll(".chart").forEach((chart, index) => {
  if (index < DRAWN_AT_ONCE && !chart.closest("details:not([open])")) draw(chart);
  else nearScreen.observe(chart);
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const chart of document.querySelectorAll(".js-plotly-plot")) Plotly.relayout(chart, { font: font(chart) });
});
