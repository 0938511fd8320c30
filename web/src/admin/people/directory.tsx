import { useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "../../api/client";
import { useSession } from "../../api/session";

export type User = Schemas["UserSummary"];

export function useUsers() {
  return useQuery({
    queryKey: ["users"],
    enabled: useSession().isAdmin,
    queryFn: async () => (await unwrap(api.GET("/api/v1/users"))).users,
  });
}

/** Names to suggest. A member knows only their own groups and attributes. */
export function useDirectory() {
  const [users, self] = [useUsers().data, useSession().me?.user];
  const known = users ?? (self ? [self] : []);
  const distinct = (of: (user: User) => string[]) => [...new Set(known.flatMap(of))].sort();
  return {
    names: users?.map((it) => it.name) ?? [],
    groups: distinct((it) => it.groups),
    attributes: distinct((it) => Object.keys(it.attributes)),
  };
}

/** Narrows an admin's list to one person. Nothing, where there is nobody else to choose. */
export function UserFilter({
  value,
  onChange,
}: {
  value: string;
  onChange: (name: string) => void;
}) {
  const { names } = useDirectory();
  return (
    names.length > 1 && (
      <select
        className="input narrowing"
        aria-label="User"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      >
        <option value="">All users</option>
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    )
  );
}
