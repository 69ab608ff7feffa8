"""One region of EC2, as strict as perfexp's requests allow: see fake_ec2.py.

It is as late as EC2 may be: what is made is missed by the first request that could have seen it, and an instance is
seen pending, and later shutting down, once each.
"""
import base64
import os
import fnmatch
import itertools
import json

IMAGES = [  # id, owner, architecture, date: the newest of ours is neither first nor last
    ("ami-old", "1234", "x86_64", "2024-01-01"),
    ("ami-new", "1234", "x86_64", "2025-06-01"),
    ("ami-mid", "1234", "x86_64", "2025-01-01"),
    ("ami-arm", "1234", "arm64", "2025-07-01"),
    ("ami-stranger", "6666", "x86_64", "2026-01-01"),
]
TYPES = {"c5n.xlarge": ("x86_64", "cluster"), "c7g.large": ("arm64", "cluster"), "t3.micro": ("x86_64", "spread")}
SUBNET = {"subnetId": "subnet-1", "vpcId": "vpc-1", "availabilityZone": "us-east-1a", "availabilityZoneId": "use1-az6"}
NEXT_STATE = {"pending": "running", "shutting-down": "terminated"}


class Refusal(Exception):
    def __init__(self, code, message="refused by the fake", status=400):
        self.code, self.message, self.status = code, message, status


class Parameters(dict):
    """Each is taken once, so that those which nothing reads can be refused."""

    def take(self, name, wanted=None):
        if name not in self:
            raise Refusal("MissingParameter", name)
        if wanted not in (None, self[name]):
            raise Refusal("InvalidParameterValue", f"{name} is {self[name]}, not {wanted}")
        return self.pop(name)

    def each(self, prefix):
        for number in itertools.count(1):
            if not any(name.startswith(f"{prefix}.{number}.") for name in self):
                return
            yield f"{prefix}.{number}"

    def tags(self, *kinds):
        found = {
            self.take(f"{spec}.ResourceType"): {
                self.take(f"{tag}.Key"): self.take(f"{tag}.Value") for tag in self.each(f"{spec}.Tag")
            }
            for spec in self.each("TagSpecification")
        }
        if set(found) != set(kinds):
            raise Refusal("InvalidParameterValue", f"tags are for {list(found)}")
        return found[kinds[0]]

    def filters(self):
        return {self.take(f"{item}.Name"): self.take(f"{item}.Value.1") for item in self.each("Filter")}


def matches(filters, values):
    return all(fnmatch.fnmatchcase(values[name], pattern) for name, pattern in filters.items())


def tagged(filters, tags):
    return all(value in tags if name == "tag-key" else tags.get(name[4:]) == value for name, value in filters.items())


def page(parameters, name, items):
    """An empty page, as EC2 may give, and then one item on each."""
    number = int(parameters.pop("NextToken", "page/0+").removeprefix("page/").removesuffix("+"))
    reply = {name: items[number - 1 : number] if number else []}
    return reply | ({"nextToken": f"page/{number + 1}+"} if number < len(items) else {})


class Cloud:
    def __init__(self, boot):
        self.boot = boot  # given the cloud-config and the user's key, it returns an address
        self.things = {}  # by kind and name
        self.tokens = {}  # each launch, by its client token
        self.pages = {}  # of the latest listing of instances, by its filters
        self.numbers = itertools.count(1)
        self.make("instance", "i-bystander", {"Name": "perfexp-0"}, state="running", group=None, name=None)
        self.make("key-pair", "perfexp-bystander", {})

    def make(self, kind, id, tags, **fields):
        self.things[kind, id] = {"id": id, "tags": tags, "seen": False, "state": "available", **fields}
        return self.things[kind, id]

    def all(self, kind):
        return [thing for (its_kind, _), thing in self.things.items() if its_kind == kind]

    def alive(self):
        return [f"{kind} {id}" for (kind, id), thing in self.things.items() if thing["state"] != "terminated"]

    def visible(self, thing):
        seen, thing["seen"] = thing["seen"], True
        return seen

    def need(self, kind, id, code):
        if (kind, id) not in self.things or not self.visible(self.things[kind, id]):
            raise Refusal(code)
        return self.things[kind, id]

    def describe(self, kind, filters, key):
        return [
            {key: thing["id"], "tagSet": [{"key": k, "value": v} for k, v in thing["tags"].items()]}
            | thing.get("shown", {})
            | ({"instanceState": {"name": thing["state"]}} if kind == "instance" else {})
            for thing in self.all(kind)
            if tagged(filters, thing["tags"]) and self.visible(thing)
        ]

    def delete(self, kind, id, missing, field, busy):
        self.need(kind, id, missing)
        if any(one[field] == id and one["state"] != "terminated" for one in self.all("instance")):
            raise Refusal(busy)
        del self.things[kind, id]
        return {"return": "true"}

    def DescribeSubnets(self, p):
        values = {"subnet-id": "subnet-1", "availability-zone": "us-east-1a", "default-for-az": "true"}
        return {"subnetSet": [SUBNET] if matches(p.filters(), values) else []}

    def DescribeInstanceTypes(self, p):
        name = p.take("InstanceType.1")
        if name not in TYPES:
            raise Refusal("InvalidInstanceType")
        about = {
            "processorInfo": {"supportedArchitectures": [TYPES[name][0]]},
            "placementGroupInfo": {"supportedStrategies": ["partition", TYPES[name][1]]},
        }
        return {"instanceTypeSet": [about]}

    def DescribeImages(self, p):
        filters, wanted_id, wanted_owner = p.filters(), p.pop("ImageId.1", None), p.pop("Owner.1", None)
        if wanted_id and wanted_id not in [image[0] for image in IMAGES]:
            raise Refusal("InvalidAMIID.NotFound")
        disks = [{"deviceName": "/dev/sdb", "virtualName": "ephemeral0"}, {"deviceName": "/dev/xvda", "ebs": {"a": 1}}]
        found = [
            {"imageId": id, "creationDate": date, "rootDeviceName": "/dev/xvda", "blockDeviceMapping": disks}
            for id, owner, architecture, date in IMAGES
            if id != "ami-new" or not os.path.exists("ec2/unreleased")
            if wanted_id in (None, id) and wanted_owner in (None, owner)
            if matches(filters, {"name": f"debian-{date}", "architecture": architecture, "state": "available"})
        ]
        return {"imagesSet": found} if wanted_id else page(p, "imagesSet", found)

    def ImportKeyPair(self, p):
        name, key = p.take("KeyName"), base64.b64decode(p.take("PublicKeyMaterial"), validate=True).decode()
        if ("key-pair", name) in self.things:
            raise Refusal("InvalidKeyPair.Duplicate")
        if not key.startswith("ssh-ed25519 "):
            raise Refusal("InvalidKey.Format")
        self.make("key-pair", name, p.tags("key-pair"), key=key)
        return {"keyName": name}

    def CreateSecurityGroup(self, p):
        name, _, _ = p.take("GroupName"), p.take("GroupDescription"), p.take("VpcId", "vpc-1")
        if any(group["name"] == name for group in self.all("security-group")):
            raise Refusal("InvalidGroup.Duplicate")
        id = f"sg-{next(self.numbers)}"
        self.make("security-group", id, p.tags("security-group"), name=name, open=False)
        return {"groupId": id}

    def AuthorizeSecurityGroupIngress(self, p):
        group = self.need("security-group", p.take("GroupId"), "InvalidGroup.NotFound")
        rules = {"1.IpProtocol": "tcp", "1.FromPort": "22", "1.ToPort": "22", "1.IpRanges.1.CidrIp": "192.0.2.7/32"}
        for name, value in (rules | {"2.IpProtocol": "-1", "2.Groups.1.GroupId": group["id"]}).items():
            p.take(f"IpPermissions.{name}", value)
        if group["open"]:
            raise Refusal("InvalidPermission.Duplicate")
        group["open"] = True
        return {"return": "true"}

    def CreatePlacementGroup(self, p):
        name, _ = p.take("GroupName"), p.take("Strategy", "cluster")
        if ("placement-group", name) in self.things:
            raise Refusal("InvalidPlacementGroup.Duplicate")
        self.make("placement-group", name, p.tags("placement-group"))
        return {"return": "true"}

    def RunInstances(self, p):
        asked, token = dict(p), p.take("ClientToken")
        if token in self.tokens:
            if self.tokens[token][0] != asked:
                raise Refusal("IdempotentParameterMismatch")
            p.clear()
            return self.tokens[token][1]
        for name, value in {
            "NetworkInterface.1.DeviceIndex": "0",
            "NetworkInterface.1.SubnetId": "subnet-1",
            "NetworkInterface.1.AssociatePublicIpAddress": "true",
            "NetworkInterface.1.DeleteOnTermination": "true",
            "MetadataOptions.HttpTokens": "required",
            "InstanceInitiatedShutdownBehavior": "terminate",
            "BlockDeviceMapping.1.DeviceName": "/dev/xvda",
            "BlockDeviceMapping.1.Ebs.DeleteOnTermination": "true",
            "BlockDeviceMapping.1.Ebs.VolumeSize": "20",
        }.items():
            p.take(name, value)
        key = self.need("key-pair", p.take("KeyName"), "InvalidKeyPair.NotFound")
        group = self.need("security-group", p.take("NetworkInterface.1.SecurityGroupId.1"), "InvalidGroup.NotFound")
        cluster = self.need("placement-group", p.take("Placement.GroupName"), "InvalidPlacementGroup.Unknown")
        tags, config = p.tags("instance", "volume", "network-interface"), cloud_config(p.take("UserData"))
        shown = {"imageId": p.take("ImageId"), "instanceType": p.take("InstanceType")}
        made = []
        for _ in range(int(p.take("MaxCount", p.take("MinCount")))):
            id, address = f"i-{next(self.numbers)}", self.boot(config, key["key"])
            addressed = shown | {"ipAddress": address, "privateIpAddress": address}
            self.make("instance", id, tags, state="pending", group=group["id"], name=cluster["id"], shown=addressed)
            made.append({"instanceId": id})
        self.tokens[token] = asked, {"instancesSet": made}
        return self.tokens[token][1]

    def DescribeInstances(self, p):
        filters = p.filters()
        if "NextToken" not in p:
            listed = self.describe("instance", filters, "instanceId")[::-1]
            for item in listed:
                instance = self.things["instance", item["instanceId"]]
                instance["state"] = NEXT_STATE.get(instance["state"], instance["state"])
            self.pages[str(filters)] = [{"instancesSet": listed[:1]}, {"instancesSet": listed[1:]}]
            return {"reservationSet": self.pages[str(filters)][:1], "nextToken": "more+/=" if listed[1:] else ""}
        p.take("NextToken", "more+/=")
        return {"reservationSet": self.pages[str(filters)][1:]}

    def DescribeKeyPairs(self, p):
        return {"keySet": self.describe("key-pair", p.filters(), "keyName")}

    def DescribePlacementGroups(self, p):
        return {"placementGroupSet": self.describe("placement-group", p.filters(), "groupName")}

    def DescribeSecurityGroups(self, p):
        return {"securityGroupInfo": self.describe("security-group", p.filters(), "groupId")}

    def TerminateInstances(self, p):
        instance = self.need("instance", p.take("InstanceId.1"), "InvalidInstanceID.NotFound")
        if instance["state"] != "terminated":
            instance["state"] = "shutting-down"
        return {"instancesSet": [{"instanceId": instance["id"]}]}

    def DeleteKeyPair(self, p):
        self.things.pop(("key-pair", p.take("KeyName")), None)
        return {"return": "true"}

    def DeletePlacementGroup(self, p):
        name = p.take("GroupName")
        return self.delete("placement-group", name, "InvalidPlacementGroup.Unknown", "name", "InvalidPlacementGroup.InUse")

    def DeleteSecurityGroup(self, p):
        return self.delete("security-group", p.take("GroupId"), "InvalidGroup.NotFound", "group", "DependencyViolation")


def cloud_config(user_data):
    text = base64.b64decode(user_data, validate=True).decode()
    if len(text) > 16384 or not text.startswith("#cloud-config\n"):
        raise Refusal("InvalidUserData.Malformed")
    return json.loads(text.partition("\n")[2])
