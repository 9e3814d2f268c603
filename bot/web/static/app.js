// The server draws every page. These scripts send its forms, and keep it up to date.
import "./leaving.js";
import "./forms.js";
import "./countdown.js";
import "./composer.js";
import "./notifications.js";
import "./rings.js";
import "./zones.js";
import { restoreDrafts } from "./drafts.js";
import { sendAll } from "./queue.js";

restoreDrafts();
sendAll();
