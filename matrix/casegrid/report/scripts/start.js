// Shows the section that the address names, and starts the rest.

const sections = [...document.querySelectorAll("main > section")];

function showSection() {
  const named = ({ hash }) => hash.slice(1).split("?")[0];
  const shown = sections.find(({ id }) => id === named(location)) ?? sections[0];
  for (const section of sections) section.hidden = section !== shown;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = named(link) === shown.id ? "page" : null;
  document.body.dataset.section = shown.id;
  scrollTo(0, 0);
  if (shown.id !== "cases") return shown.focus({ preventScroll: true });
  inTurn(async () => {
    await applyFilters();
    if (!document.activeElement.matches("input")) byId("list").focus({ preventScroll: true });
    readAllWords(); // ahead of the first search
  });
}

function startTheme() {
  const root = document.documentElement;
  byId("theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  });
}

startTheme();
startDecisions();
startFilters();
startBrowser();
startKeys();
startHeatMap();
addEventListener("hashchange", showSection);
document.documentElement.classList.add("ready");
showSection();
