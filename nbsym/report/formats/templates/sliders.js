// Recomputes the table as the sliders move. Every formula is a function above, printed from the symbolic model.
const data = JSON.parse(document.getElementById("slider-data").textContent);
const sliders = [...document.querySelectorAll("#controls input")];

function outcomes(r, share) {
  const rho = data.healthy.map((part, stage) => (1 - share) * part + share * data.diseased[stage]);
  const pooled = [1 - share, share];
  const treating = r !== undefined && formulas.nb_rule_in({ tau: [[0, 0], [1, 1]], rho: pooled, r }) > 1e-12;
  return data.rules.map(rule => {
    const table = rule.counted[+treating];
    const valued = { tau: rule.valued[+treating], rho, u: rule.utility ?? utility(r), harm: data.harm };
    const row = { name: rule.name, treating };
    for (const name of data.valued) row[name] = formulas[name](valued);
    for (const name of data.counted) row[name] = formulas[name]({ tau: table, rho: pooled });
    return row;
  });
}

// A whole number, with decimals only where it would otherwise pass for none or for all.
function shown(name, value) {
  if (!Number.isFinite(value)) return "undefined";
  const isPercentage = data.percentages.includes(name);
  const scaled = value * (isPercentage ? 100 : data.population);
  const landmarks = (isPercentage ? [0, 100] : [0]).filter(mark => Math.abs(scaled - mark) > 1e-9);
  let decimals = 0;
  while (decimals < 8 && landmarks.includes(+scaled.toFixed(decimals))) decimals++;
  return +scaled.toFixed(decimals) + (isPercentage ? "%" : "");
}

function standing([first, second]) {
  const tiny = 1e-12;
  if (first.net_benefit <= tiny) {
    const best = !data.stops.threshold ? "deciding without a test" : first.treating ? "treating everyone" : "treating no one";
    return `${second ? "no test beats" : `${first.name} does not beat`} ${best}.`;
  }
  if (!second) return `${first.name} is ahead of deciding without a test.`;
  const tied = first.net_benefit - second.net_benefit <= tiny;
  return tied ? `${first.name} and ${second.name} tie.` : `${first.name} is ahead.`;
}

function update() {
  const at = {};
  for (const slider of sliders) {
    const stop = (at[slider.id] = data.stops[slider.id][slider.value]);
    slider.setAttribute("aria-valuetext", stop.text);
    document.getElementById(`${slider.id}-value`).textContent = stop.text;
    document.getElementById(`${slider.id}-meaning`).textContent = stop.meaning;
  }
  const rows = outcomes(at.threshold?.value, at.prevalence.value).sort((a, b) => b.net_benefit - a.net_benefit);
  document.querySelectorAll("#sliders tbody tr").forEach(({ cells }, place) => {
    cells[0].textContent = rows[place].name;
    [...data.valued, ...data.counted].forEach((name, index) => {
      cells[index + 1].textContent = shown(name, rows[place][name]);
    });
  });
  const assumed = sliders.map(({ id }) => `a ${id} of ${at[id].text}`).join(" and ");
  document.querySelector("#sliders .caption b").textContent = `${data.title}, at ${assumed}`;
  document.getElementById("standing").textContent = `By these estimates, ${standing(rows)}`;
}

for (const slider of sliders) slider.addEventListener("input", update);
document.getElementById("reset").addEventListener("click", () => {
  for (const slider of sliders) slider.value = slider.defaultValue;
  update();
});
document.getElementById("controls").hidden = false;
update();
