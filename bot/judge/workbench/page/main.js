import * as statistics from "./statistics.js";
import * as verdict from "./verdict.js";

function showView() {
  const chosen = location.hash === "#verdict" ? "verdict" : "statistics";
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== chosen;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${chosen}` ? "page" : null;
}

statistics.start();
verdict.start();
addEventListener("hashchange", showView);
showView();
