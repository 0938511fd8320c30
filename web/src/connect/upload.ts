import { ApiError, type Schemas } from "../api/client";

/** `fetch` cannot tell how much has been sent. */
export function upload(
  form: FormData,
  onProgress: (done: number, total: number) => void,
  signal: AbortSignal,
): Promise<Schemas["SourceDetail"]> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const lost =
      "The upload did not arrive. Check your connection, and that the file is within the server’s size limit, then try again.";
    request.open("POST", "/api/v1/uploads");
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded, event.total);
    request.onload = () =>
      request.status === 201
        ? resolve(request.response as Schemas["SourceDetail"])
        : reject(ApiError.of(request.status, request.response));
    request.onerror = request.onabort = () => reject(new ApiError(0, "unreachable", lost));
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}
