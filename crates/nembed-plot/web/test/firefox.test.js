// The same jobs in Firefox. Playwright's version is pinned, since later ones use commands that Firefox 153 lacks.

process.env.NEMBED_BROWSER = "firefox";
if (!process.env.NEMBED_SKIP_FIREFOX) await import("./jobs.test.js");
