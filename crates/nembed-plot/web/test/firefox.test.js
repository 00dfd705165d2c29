// The same jobs in Firefox.

process.env.NEMBED_BROWSER = "firefox";
await import("./jobs.test.js");
