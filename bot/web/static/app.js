// The server draws every page. These scripts send its forms, and keep it up to date.
import "./leaving.js";
import "./forms.js";
import "./live.js";
import "./countdown.js";
import "./composer.js";
import "./notifications.js";
import "./zones.js";
