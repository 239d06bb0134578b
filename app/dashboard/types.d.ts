// The API's answers, as proto/kith/v1/api.proto and outputs.proto define them.

interface Change {
  time: string;
  id: string;
  kind: string;
  before: string;
  after: string;
  cause: string;
  probability?: number;
  reason: string;
  status_after?: string;
}

interface PartnerVerdict {
  candidate: string;
  probability?: number;
  verdict: string;
  reason: string;
  runner_up: string;
}

interface HouseholdVerdict {
  id: string;
  household: string;
  probability: number;
  housemates: string[];
  evidence: { feature: string; weight: number }[];
  declared: boolean;
}

interface PatternVerdict {
  pattern: string;
  cluster?: string;
  friends: number;
  ties_among_friends: number;
  isolated_friends: number;
}

interface ProfileAnswer {
  id: string;
  attributes: Record<string, string>;
  created_at?: string;
  friends: number;
  partner?: PartnerVerdict;
  closest: { id: string; share: number }[];
  household?: HouseholdVerdict;
  pattern?: PatternVerdict;
  elsewhere: Record<string, number>;
}

interface Friend {
  id: string;
  group?: number;
  embeddedness?: number;
  dispersion?: number;
}

interface CircleAnswer {
  id: string;
  total: number;
  friends: Friend[];
  ties: { total: number; ends: number[] };
  partner?: number;
  bridges: { total: number; ends: number[] };
}

interface HouseholdAnswer {
  household: string;
  size: number;
  members: HouseholdVerdict[];
  next?: string;
}

interface ChangesAnswer {
  changes: Change[];
  next?: string;
}

interface StatusAnswer {
  shard: number;
  shards: number;
  phase: string;
  now?: string;
  profiles: number;
  friendships: number;
  events: number;
  lag: number;
  staleness_seconds: number;
}

type Query = Record<string, string>;
type Child = Node | string | false | undefined;
type Point = { x: number; y: number };
