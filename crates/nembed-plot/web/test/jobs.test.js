// Whole jobs, from the command to the page. They are one test file so that they share a browser.

import "./jobs/annotating.js";
import "./jobs/reading.js";
import "./jobs/mending.js";
import "./jobs/million.js";
