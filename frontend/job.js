import "./job/clock.js";
import "./job/panel.js";
import { watchList } from "./job/list.js";

const filters = document.getElementById("job-filters");
if (filters) watchList(filters, document.getElementById("job-rows"));
