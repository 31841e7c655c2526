// The HTTP client. URLs are relative, so that the page works under a reverse proxy's prefix.
import { UserError } from "./i18n.js";
import { state } from "./state.js";

const TIMEOUT_SECONDS = 60;

// GET if `body` is undefined, else POST. Resolves to the parsed JSON, or to a Blob for a PDF.
export async function callApi(endpoint, body, signal) {
  const controller = new AbortController();
  const timeout = new UserError("error.timeout", { seconds: TIMEOUT_SECONDS });
  const timer = setTimeout(() => controller.abort(timeout), TIMEOUT_SECONDS * 1000);
  signal?.addEventListener("abort", () => controller.abort());
  try {
    const response = await fetch(`api/${endpoint}`, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", "Accept-Language": state.language },
      body: JSON.stringify(body),
      signal: controller.signal,
    });
    if (!response.ok) throw await createResponseError(response);
    return await (endpoint === "print" ? response.blob() : response.json());
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(error instanceof SyntaxError ? "error.notJson" : "error.network");
  } finally {
    clearTimeout(timer);
  }
}

async function createResponseError(response) {
  const { status } = response;
  if (status === 413) return new UserError("error.tooLarge");
  const body = await response.json().catch(() => null);
  const hasDetail = [408, 422, 503].includes(status) && typeof body?.detail === "string";
  return hasDetail
    ? new UserError("error.detail", { detail: body.detail, side: body.parameters?.side })
    : new UserError("error.status", { status });
}
