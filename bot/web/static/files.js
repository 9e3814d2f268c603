// Keeps attached files in the browser until they have arrived. A set of them is stored under one key.

const inMemory = new Map(); // serves this page even if the browser has no room to store them

const outcome = (request) =>
  new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));

// Returns nothing if the browser's storage fails.
async function inStore(act) {
  try {
    const opening = indexedDB.open("strix");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const database = await outcome(opening);
    const request = act(database.transaction("files", "readwrite").objectStore("files"));
    database.close(); // it waits for the transaction
    return await outcome(request);
  } catch {
    return undefined;
  }
}

export async function keepFiles(key, files) {
  inMemory.set(key, files);
  // As bytes, since a private window of Safari cannot store a File.
  const plain = async (file) => ({ name: file.name, type: file.type, bytes: await file.arrayBuffer() });
  const stored = await Promise.all(files.map(plain));
  if (inMemory.has(key)) await inStore((store) => store.put(stored, key));
}

export async function filesOf(key) {
  if (!key || inMemory.has(key)) return inMemory.get(key) ?? [];
  const stored = (await inStore((store) => store.get(key))) ?? [];
  return stored.map(({ name, type, bytes }) => new File([bytes], name, { type }));
}

export async function dropFiles(key) {
  inMemory.delete(key);
  if (key) await inStore((store) => store.delete(key));
}
