// htmx ignores error responses. Show their message, so that the user does not assume that a change was saved.
{
  const notice = document.getElementById("failure");
  let failedElement;

  const showError = (event, text) => {
    failedElement = event.detail.elt;
    if (notice.hidden) requestAnimationFrame(() => notice.scrollIntoView({ block: "nearest" }));
    notice.textContent = text;
    notice.hidden = false;
  };

  document.addEventListener("htmx:sendError", (event) => showError(event, notice.dataset.unreachable));
  document.addEventListener("htmx:responseError", (event) => {
    const { responseText, status, statusText } = event.detail.xhr;
    const message = new DOMParser().parseFromString(responseText, "text/html").getElementById("message");
    showError(event, message ? message.textContent : `${status} ${statusText}`);
  });
  // A successful request from another element, such as a job's progress poll, must not hide the error.
  document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr.status < 400 && (detail.elt === failedElement || !failedElement?.isConnected)) notice.hidden = true;
  });
}
