// Runs a tab's asynchronous work, and reports its progress and failure in the state.
import { UserError } from "./i18n.js";
import { getActiveTab, notifyListeners } from "./state.js";

export function showNotice(tab, area, key, parameters = {}) {
  tab.notice = { area, key, parameters };
  notifyListeners();
}

export function reportError(tab, area, error, retry) {
  if (!(error instanceof UserError)) throw error;
  tab.notice = { area, key: error.key, parameters: error.parameters, retry };
}

// Aborts the tab's previous task. `run(signal)` changes the state only after its last request,
// so an aborted task changes nothing. A failure appears in `area`, and calls `onError`.
export async function runTask(tab, task) {
  const { name, area, change = "result", run, onError } = task;
  tab.pendingRequest?.controller.abort();
  const controller = new AbortController();
  tab.pendingRequest = { name, controller };
  tab.notice = null;
  notifyListeners();
  try {
    await run(controller.signal);
  } catch (error) {
    if (controller.signal.aborted) return false;
    reportError(tab, area, error, () => runTask(tab, task));
    onError?.();
  } finally {
    if (tab.pendingRequest?.controller === controller) {
      tab.pendingRequest = null;
      notifyListeners(tab === getActiveTab() ? change : "update");
    }
  }
  return !tab.notice;
}
