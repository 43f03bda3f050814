for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.querySelector("script").textContent);
  const style = getComputedStyle(chart);
  layout.font = { color: style.color, family: style.fontFamily };
  chart.style.height = `${layout.height}px`;
  Plotly.newPlot(chart, data, layout, { responsive: true, displayModeBar: false });
}

for (const link of document.querySelectorAll(".verdicts a")) {
  link.addEventListener("click", () => {
    document.querySelector(link.hash).closest("details").open = true;
  });
}
