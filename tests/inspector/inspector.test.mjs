// The inspector, used as a person would use it. The suites run in one process, to share a browser.

import "./suites/watching.mjs";
import "./suites/questions.mjs";
import "./suites/pausing.mjs";
import "./suites/controls.mjs";
import "./suites/access.mjs";
import "./suites/recordings.mjs";
